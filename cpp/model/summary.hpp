#pragma once

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

struct ValueSummary {
  float lowest, highest, mean, deviation;
};

// Of one or more finite values. The mean is exact for equal ones.
ECOGAZE_DECLARE_KERNEL(ValueSummary summarise(const float* values, Index count));

}  // namespace ecogaze
