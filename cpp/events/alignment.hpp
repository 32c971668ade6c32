// The cheapest way to pair two sequences of points in order, from both starts to both ends.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// How the distances between paired points add up to an alignment's cost.
enum class Cost { sum, largest };

// Each row of `a` and `b` starts with x and y.
double alignment_cost(Plane<const double> a, Plane<const double> b, Cost cost);

// The (row of a, row of b) pairs of the alignment with the least sum, last first.
std::vector<std::pair<Index, Index>> align(Plane<const double> a, Plane<const double> b);

enum Move : std::uint8_t { kBothAdvance, kFirstAdvances, kSecondAdvances };

// If `moves` is given, it gets the move into each cell (i, j), by rising i + j and then rising i.
// It needs kMovePadding spare bytes.
inline constexpr Index kMovePadding = 8;
ECOGAZE_DECLARE_KERNEL(double sweep_diagonals(Plane<const double> a, Plane<const double> b,
                                              Cost cost, std::uint8_t* moves));

}  // namespace ecogaze
