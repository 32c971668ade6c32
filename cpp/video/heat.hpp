// A map, stretched over a picture and blended into its planes as colour.
#pragma once

#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "video/raster.hpp"

namespace ecogaze {

// How a map's value looks in one plane. Its level, (value - low) * scale, runs from 0 to 1.
struct Tint {
  float low, scale;
  float opacity, opaque_from;  // the opacity rises evenly up to this level
  float colour[4];             // a cubic in the level, lowest power first
};

// `tints` has one for each plane. The map is interpolated linearly between its cells' centres.
void draw_heat(std::span<const Raster<std::uint8_t>> planes, Plane<const float> map,
               std::span<const Tint> tints);

// Blends in the values that lie `share` of the way from `upper` to `lower`.
ECOGAZE_DECLARE_KERNEL(void tint_row(const float* upper, const float* lower, float share, Tint tint,
                                     Index count, std::uint8_t* row));

}  // namespace ecogaze
