// How many of a map's pixels reach each of some levels: an ROC curve without sorting the map.
#pragma once

#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// There is at least one level, and they rise strictly. T is float or double.
ECOGAZE_DECLARE_KERNEL(template <typename T> void count_at_least(Plane<const T> map,
                                                                 std::span<const T> levels,
                                                                 Index* counts));

}  // namespace ecogaze
