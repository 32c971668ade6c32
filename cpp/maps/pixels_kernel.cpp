#include "maps/pixels.hpp"

namespace ecogaze::ECOGAZE_PATH {

Index locate(const double* x, const double* y, Index columns, Index rows,
             std::span<std::int32_t> pixels) {
  const auto width = static_cast<double>(columns), height = static_cast<double>(rows);
  const auto pitch = static_cast<std::int32_t>(columns);
  Index found = 0;
  for (Index i = 0; i < std::ssize(pixels); ++i) {
    const double across = x[i], down = y[i];
    const bool inside = (across >= 0) & (across < width) & (down >= 0) & (down < height);
    const auto row = static_cast<std::int32_t>(inside ? down : 0);
    pixels[i] = row * pitch + static_cast<std::int32_t>(inside ? across : -1);
    found += inside;
  }
  return found;
}

void scale_to_bytes(std::span<const float> values, float scale, std::uint8_t* bytes) {
  for (const float value : values) *bytes++ = static_cast<std::uint8_t>(value * scale + 0.5f);
}

void add_scaled(std::span<const float> values, double scale, double* total) {
  for (const float value : values) *total++ += value * scale;
}

}  // namespace ecogaze::ECOGAZE_PATH
