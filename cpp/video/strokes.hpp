// Smooth-edged lines with round ends, blended into the planes of a picture.
#pragma once

#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "video/raster.hpp"

namespace ecogaze {

// Each row of `strokes` is x0, y0, x1, y1, radius, opacity, then a value for each plane; later ones
// lie on top. Lengths are in pixels of the first plane, the radius measured down it, so that ends
// are round when shown at `pixel_aspect`. A stroke with a coordinate that is not finite is skipped.
void draw_strokes(std::span<const Raster<std::uint8_t>> planes, Plane<const float> strokes,
                  double pixel_aspect);

// In square units, one of which is the height of a pixel of the plane.
struct Stroke {
  float x0, y0, x1, y1, radius, opacity, value;
};

ECOGAZE_DECLARE_KERNEL(void draw_stroke(Raster<std::uint8_t> plane, Stroke stroke,
                                        float pixel_width));

}  // namespace ecogaze
