#include <algorithm>

#include "base/simd.hpp"
#include "video/strokes.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

using Bytes = Vector<std::uint8_t, kLanes>;
using Halves = Vector<std::uint16_t, kLanes>;

// Also takes NaN and what no integer holds.
ECOGAZE_INLINE Index clamped(float position, Index end) {
  return static_cast<Index>(min(max(position, 0.f), static_cast<float>(end)));
}

ECOGAZE_INLINE void blend(std::uint8_t* pixels, Index count, float value, Floats share) {
  Bytes bytes{};
  std::memcpy(&bytes, pixels, count);
  const Floats old = convert<Floats>(convert<Ints>(convert<Halves>(bytes)));
  bytes = convert<Bytes>(convert<Halves>(convert<Ints>(old + (value - old) * share + 0.5f)));
  std::memcpy(pixels, &bytes, count);
}

}  // namespace

void draw_stroke(Raster<std::uint8_t> plane, Stroke stroke, float pixel_width) {
  const auto [x0, y0, x1, y1, radius, opacity, value] = stroke;
  const float dx = x1 - x0, dy = y1 - y0, reach = radius + 0.5f, per_width = 1 / pixel_width;
  const float per_squared_length = 1 / max(dx * dx + dy * dy, 1e-6f);
  const float per_dy = 1 / (std::abs(dy) < 1e-6f ? 1e-6f : dy);
  const auto within_one = [](auto v) { return min(max(v, decltype(v){}), decltype(v){} + 1); };
  Floats centres;
  for (int lane = 0; lane < kLanes; ++lane) centres[lane] = lane + 0.5f;

  const Index end = clamped(max(y0, y1) + reach + 0.5f, plane.rows);
  for (Index r = clamped(min(y0, y1) - reach + 0.5f, plane.rows); r < end; ++r) {
    // Only the stretch of the line within reach of this row can touch it.
    const float y = r + 0.5f - y0;
    const float from = x0 + dx * within_one((y - reach) * per_dy);
    const float to = x0 + dx * within_one((y + reach) * per_dy);
    const Index left = clamped((min(from, to) - reach) * per_width + 0.5f, plane.columns);
    const Index right = clamped((max(from, to) + reach) * per_width + 0.5f, plane.columns);
    for (Index c = left; c < right; c += kLanes) {
      const Floats x = (centres + static_cast<float>(c)) * pixel_width - x0;
      const Floats along = within_one((x * dx + y * dy) * per_squared_length);
      const Floats off_x = x - along * dx, off_y = y - along * dy;
      const Floats share = opacity * within_one(reach - sqrt(off_x * off_x + off_y * off_y));
      // The usual case has a constant count, which makes it one load and one store.
      c + kLanes <= plane.columns ? blend(plane.row(r) + c, kLanes, value, share)
                                  : blend(plane.row(r) + c, plane.columns - c, value, share);
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
