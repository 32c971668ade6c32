#include "video/strokes.hpp"

#include <algorithm>
#include <cmath>

namespace ecogaze {
namespace {

constexpr Index kShapeValues = 6;

}  // namespace

void draw_strokes(std::span<const Raster<std::uint8_t>> planes, Plane<const float> strokes,
                  double pixel_aspect) {
  require(strokes.columns == kShapeValues + std::ssize(planes),
          "a stroke needs its shape and a value for each plane");
  require(pixel_aspect >= 1e-3 && pixel_aspect <= 1e3, "pixel_aspect is out of range");
  const auto within = [](float value, float top) { return std::min(top, std::max(0.f, value)); };
  for (Index p = 0; p < std::ssize(planes); ++p) {
    require(planes[p].channels == 1, "a plane has one channel");
    const float down = 1.f / subsampling(planes[0].rows, planes[p].rows);
    const float across = down * static_cast<float>(pixel_aspect);
    const float pixel_width = across * subsampling(planes[0].columns, planes[p].columns);
    for (Index i = 0; i < strokes.rows; ++i) {
      const float* s = strokes.row(i);
      if (!std::isfinite(s[0] + s[1] + s[2] + s[3])) continue;
      ECOGAZE_DISPATCH(draw_stroke)(
          planes[p],
          {s[0] * across, s[1] * down, s[2] * across, s[3] * down, s[4] * down, within(s[5], 1),
           within(s[kShapeValues + p], 255)},
          pixel_width);
    }
  }
}

}  // namespace ecogaze
