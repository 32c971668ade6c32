#pragma once

namespace ecogaze {

// A map that is not finite has a mean that is not.
struct Summary {
  double count, low, high, mean;
  double squares;  // of the distances from the mean, summed

  double range() const { return high - low; }
  double sum_above_low() const { return (mean - low) * count; }
};

}  // namespace ecogaze
