#include "video/shrink.hpp"

#include <algorithm>
#include <numeric>

namespace ecogaze {
namespace {

// Lengths are counted in 1/cells of a pixel of the picture, which makes every edge whole.
std::vector<Cover> covers(Index side, Index stored, Index cells) {
  const Index pixel = subsampling(side, stored) * cells;
  const auto weight = [](Index length) { return static_cast<std::uint32_t>(length); };
  std::vector<Cover> result(cells);
  for (Index cell = 0; cell < cells; ++cell) {
    const Index start = cell * side, end = start + side;
    const Index first = start / pixel, last = (end - 1) / pixel;
    result[cell] = {first, last, weight(std::min(end, (first + 1) * pixel) - start), weight(pixel),
                    weight(last > first ? end - last * pixel : 0)};
  }
  return result;
}

}  // namespace

template <typename T>
void shrink(std::span<const Raster<const T>> planes, Plane<const float> mix, Volume<float> shrunk) {
  require(!planes.empty() && shrunk.size() > 0, "there must be a plane and a cell");
  const Index rows = planes[0].rows, columns = planes[0].columns;
  require(rows > 0 && columns > 0 && rows <= 32768, "a picture must have 1 to 32768 rows");
  std::vector<CoveredPlane<T>> covered;
  Index channels = 0;
  for (const auto& plane : planes) {
    covered.push_back({plane, covers(rows, plane.rows, shrunk.frames),
                       covers(columns, plane.columns, shrunk.rows), channels,
                       std::vector<Index>(plane.channels)});
    channels += plane.channels;
  }
  require(mix.rows == shrunk.columns && mix.columns == channels + 1,
          "mix needs a factor for each channel, and an offset");
  // Adding up by rising factor makes BGR round exactly as RGB does.
  for (auto& plane : covered) {
    std::iota(plane.channels.begin(), plane.channels.end(), 0);
    const float* factors = mix.data + plane.first_input;
    std::stable_sort(plane.channels.begin(), plane.channels.end(),
                     [&](Index a, Index b) { return factors[a] < factors[b]; });
  }
  ECOGAZE_DISPATCH(shrink_covered<T>)(covered, mix, shrunk);
}

template void shrink(std::span<const Raster<const std::uint8_t>>, Plane<const float>,
                     Volume<float>);
template void shrink(std::span<const Raster<const std::uint16_t>>, Plane<const float>,
                     Volume<float>);

}  // namespace ecogaze
