#include <type_traits>
#include <vector>

#include "base/simd.hpp"
#include "video/siti.hpp"

namespace ecogaze::ECOGAZE_PATH {

template <typename T>
void sobel_scatters(Raster<const T> luma, Index first, Index end, Scatter* scatters) {
  const Index columns = luma.columns, count = columns - 2;
  std::vector<float> memory(2 * (columns + kLanes));
  float *smoothed = memory.data(), *differenced = smoothed + columns + kLanes;
  const auto magnitude = [&](Index c) {
    const Floats across = load(smoothed + c + 2) - load(smoothed + c);
    const Floats down =
        load(differenced + c) + 2 * load(differenced + c + 1) + load(differenced + c + 2);
    return sqrt(across * across + down * down);
  };
  Floats lanes;
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<float>(lane);

  for (Index r = first; r < end; ++r) {
    const T *above = luma.row(r - 1), *middle = luma.row(r), *below = luma.row(r + 1);
    for (Index c = 0; c < columns; ++c) {
      smoothed[c] = static_cast<float>(above[c] + 2 * middle[c] + below[c]);
      differenced[c] = static_cast<float>(below[c] - above[c]);
    }
    // Measured from one of the magnitudes, so that an even slope scatters by exactly nothing.
    const float origin = magnitude(0)[0];
    Floats sums{}, squares{};
    const auto add = [&](Floats distance) { sums += distance, squares += distance * distance; };
    Index c = 0;
    for (; c + kLanes <= count; c += kLanes) add(magnitude(c) - origin);
    if (c < count) add(lanes < static_cast<float>(count - c) ? magnitude(c) - origin : Floats{});
    const double sum = sum_of(sums);
    scatters[r] = {origin + sum / count, sum_of(squares) - sum * sum / count};
  }
}

template <typename T>
Scatter difference_scatter(const T* now, const T* before, Index count) {
  using Difference = std::conditional_t<sizeof(T) == 1, std::int16_t, std::int64_t>;
  decltype(Difference{} * Difference{}) sum = 0, squares = 0;
  for (Index i = 0; i < count; ++i) {
    const auto difference = static_cast<Difference>(now[i] - before[i]);
    sum += difference;
    squares += difference * difference;
  }
  const double mean = static_cast<double>(sum) / count;
  return {mean, squares - mean * sum};
}

template void sobel_scatters(Raster<const std::uint8_t>, Index, Index, Scatter*);
template void sobel_scatters(Raster<const std::uint16_t>, Index, Index, Scatter*);
template Scatter difference_scatter(const std::uint8_t*, const std::uint8_t*, Index);
template Scatter difference_scatter(const std::uint16_t*, const std::uint16_t*, Index);

}  // namespace ecogaze::ECOGAZE_PATH
