// Steps and sliding windows along one column of values.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

using Rows = std::vector<std::int64_t>;

// The rows whose time is before that of the last row, or more than `longest` after it.
ECOGAZE_DECLARE_KERNEL(Rows uneven_steps(std::span<const double> times, double longest));

// For each time, the last of the rising `edges` that is not after it; -1 if that is none or the
// last.
Rows spans_holding(std::span<const double> edges, std::span<const double> times);

// For each rising time, the first and last row of its own group from `half` before it up to `half`
// after it. A group is a run of equal numbers.
std::pair<Rows, Rows> rows_around(std::span<const double> times, double half,
                                  std::span<const std::int64_t> groups);

// The median of each value and the kMedianReach on either side, mirrored at the `edges` of its
// stretch, in single precision. NaN counts as infinite.
inline constexpr Index kMedianReach = 10;
ECOGAZE_DECLARE_KERNEL(std::vector<double> running_medians(std::span<const double> values,
                                                           std::span<const std::int64_t> edges));

}  // namespace ecogaze
