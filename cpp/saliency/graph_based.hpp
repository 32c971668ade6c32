// The activation step of graph-based saliency.
#pragma once

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// degree(i) = Σ over all cells j of |map(i) - map(j)| exp(-distance(i, j)² / 2σ²), σ in cells.
ECOGAZE_DECLARE_KERNEL(void dissimilarity_degrees(Volume<const float> maps, float sigma,
                                                  Volume<float> degrees));

}  // namespace ecogaze
