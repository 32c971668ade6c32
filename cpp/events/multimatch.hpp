// MultiMatch's comparison of two sequences of saccades.
#pragma once

#include <array>
#include <optional>

#include "base/views.hpp"

namespace ecogaze {

// Which neighbouring saccades are merged first; the angle is in radians.
struct Grouping {
  double angle, duration, amplitude;
};

// Rows are fixations as (x, y, duration). Returns the median differences between aligned saccades:
// in vector, angle, length, starting point and relative duration.
std::array<double, 5> multimatch(Plane<const double> a, Plane<const double> b,
                                 const std::optional<Grouping>& grouping);

}  // namespace ecogaze
