// Bayesian surprise of Poisson data under Gamma beliefs.
#pragma once

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// `rates` holds each detector's datum, at least 1, and `nearby` its neighbourhood's mean datum.
// `beliefs` is [time scale, detector], each the mean of a Gamma distribution; every scale learns
// from the one before it, keeping the share `kept` of its belief. Surprise is that of a step in
// which the share `forgetting` is kept, so it does not depend on the length of the real step.
ECOGAZE_DECLARE_KERNEL(void surprise(const float* rates, const float* nearby, float forgetting,
                                     float kept, Plane<float> beliefs, float* surprises));

}  // namespace ecogaze
