#include "video/strokes.hpp"

#include <algorithm>
#include <cmath>

namespace ecogaze {
namespace {

constexpr Index kShapeValues = 6;

// In square units, one of which is the height of a pixel of the plane.
struct Stroke {
  float x0, y0, x1, y1, radius, opacity, value;
};

// Also takes NaN and what no integer holds.
Index clamped(float position, Index end) {
  return position > 0 ? static_cast<Index>(std::min(position, static_cast<float>(end))) : 0;
}

void draw(Raster<std::uint8_t> plane, Stroke stroke, float pixel_width) {
  const auto [x0, y0, x1, y1, radius, opacity, value] = stroke;
  const float dx = x1 - x0, dy = y1 - y0, reach = radius + 0.5f;
  const float per_squared_length = 1 / std::max(dx * dx + dy * dy, 1e-6f);
  const Index end = clamped(std::max(y0, y1) + reach + 0.5f, plane.rows);
  for (Index r = clamped(std::min(y0, y1) - reach + 0.5f, plane.rows); r < end; ++r) {
    // Only the stretch of the line within reach of this row can touch it.
    const float y = r + 0.5f - y0;
    const bool level = std::abs(dy) < 1e-3f;
    const float from = level ? 0 : dx * std::clamp((y - reach) / dy, 0.f, 1.f);
    const float to = level ? dx : dx * std::clamp((y + reach) / dy, 0.f, 1.f);
    const Index left =
        clamped((x0 + std::min(from, to) - reach) / pixel_width + 0.5f, plane.columns);
    const Index right =
        clamped((x0 + std::max(from, to) + reach) / pixel_width + 0.5f, plane.columns);
    std::uint8_t* row = plane.row(r);
    for (Index c = left; c < right; ++c) {
      const float x = (c + 0.5f) * pixel_width - x0;
      const float along = std::min(1.f, std::max(0.f, (x * dx + y * dy) * per_squared_length));
      const float off_x = x - along * dx, off_y = y - along * dy;
      const float inside = reach - std::sqrt(off_x * off_x + off_y * off_y);
      const float share = opacity * std::min(1.f, std::max(0.f, inside));
      row[c] = static_cast<std::uint8_t>(row[c] + (value - row[c]) * share + 0.5f);
    }
  }
}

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
      draw(planes[p],
           {s[0] * across, s[1] * down, s[2] * across, s[3] * down, s[4] * down, within(s[5], 1),
            within(s[kShapeValues + p], 255)},
           pixel_width);
    }
  }
}

}  // namespace ecogaze
