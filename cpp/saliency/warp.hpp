// Maps moved along a flow.
#pragma once

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// Gives each cell of each map the bilinear value at its offset; past the edge, the nearest.
// `offsets` is [(x, y), row, column].
void warp(Volume<const float> maps, Volume<const float> offsets, Volume<float> moved);

ECOGAZE_DECLARE_KERNEL(void warp_rows(Volume<const float> maps, Volume<const float> offsets,
                                      Volume<float> moved));

}  // namespace ecogaze
