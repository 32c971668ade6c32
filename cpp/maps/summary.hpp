#pragma once

#include <span>

#include "base/dispatch.hpp"

namespace ecogaze {

// A map that is not finite has a mean that is not.
struct Summary {
  double count, low, high, mean;
  double squares;  // of the distances from the mean, summed

  double range() const { return high - low; }
  double sum_above_low() const { return (mean - low) * count; }
};

// T is float or double, and there is at least one value.
ECOGAZE_DECLARE_KERNEL(template <typename T> Summary summarise_map(std::span<const T> values));

}  // namespace ecogaze
