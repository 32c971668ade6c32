// The earth mover's distance on a grid, solved exactly by the network simplex method.
#pragma once

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

inline constexpr Index kMaxTransportCells = 10'000;

// The least mass times distance, in cells, that moves the positive part of `surplus` onto its
// negative part. The two must be of one size.
ECOGAZE_DECLARE_KERNEL(double transport_cost(Plane<const double> surplus));

}  // namespace ecogaze
