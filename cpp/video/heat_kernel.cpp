#include "base/simd.hpp"
#include "video/heat.hpp"

namespace ecogaze::ECOGAZE_PATH {

void tint_row(const float* __restrict upper, const float* __restrict lower, float share, Tint tint,
              Index count, std::uint8_t* __restrict row) {
  const auto [c0, c1, c2, c3] = tint.colour;
  const float rise = tint.opacity / tint.opaque_from;
  for (Index i = 0; i < count; ++i) {
    const float value = upper[i] + (lower[i] - upper[i]) * share;
    const float level = min(max((value - tint.low) * tint.scale, 0.f), 1.f);
    const float colour = c0 + level * (c1 + level * (c2 + level * c3));
    const float blended = row[i] + (colour - row[i]) * min(level * rise, tint.opacity);
    row[i] = static_cast<std::uint8_t>(static_cast<int>(min(max(blended + 0.5f, 0.f), 255.f)));
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
