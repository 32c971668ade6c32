// α-stable random values (Chambers, Mallows & Stuck 1976), in the S1 parameterisation.
#pragma once

#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

struct StableLaw {
  double alpha, beta, gamma, delta;
};

// Value i depends on the law, the key and i alone.
void sample_stable(const StableLaw& law, std::uint64_t key, std::span<double> values, int threads);

ECOGAZE_DECLARE_KERNEL(void stable_values(const StableLaw& law, std::uint64_t key, Index first,
                                          Index count, double* values));

}  // namespace ecogaze
