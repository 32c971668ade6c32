#include "video/heat.hpp"

#include <algorithm>
#include <vector>

namespace ecogaze {
namespace {

// A pixel lies `share` of the way from one cell to the next.
struct Between {
  Index cell, next;
  float share;
};

std::vector<Between> places(Index side, Index stored, Index cells) {
  const double cells_per_pixel = static_cast<double>(subsampling(side, stored) * cells) / side;
  std::vector<Between> result(stored);
  for (Index i = 0; i < stored; ++i) {
    const double place = std::clamp((i + 0.5) * cells_per_pixel - 0.5, 0.0, cells - 1.0);
    const auto cell = static_cast<Index>(place);
    result[i] = {cell, std::min(cell + 1, cells - 1), static_cast<float>(place - cell)};
  }
  return result;
}

void stretch(const float* cells, const std::vector<Between>& across, std::vector<float>& row) {
  for (std::size_t c = 0; c < row.size(); ++c) {
    const auto [cell, next, share] = across[c];
    row[c] = cells[cell] + (cells[next] - cells[cell]) * share;
  }
}

}  // namespace

void draw_heat(std::span<const Raster<std::uint8_t>> planes, Plane<const float> map,
               std::span<const Tint> tints) {
  require(tints.size() == planes.size(), "each plane needs a tint");
  require(map.size() > 0, "the map must not be empty");
  for (std::size_t p = 0; p < planes.size(); ++p) {
    const auto plane = planes[p];
    require(plane.channels == 1, "a plane has one channel");
    const auto across = places(planes[0].columns, plane.columns, map.columns);
    const auto down = places(planes[0].rows, plane.rows, map.rows);
    std::vector<float> upper(plane.columns), lower(plane.columns);
    Between held{-1, -1, 0};
    for (Index r = 0; r < plane.rows; ++r) {
      const Between place = down[r];
      if (place.cell != held.cell) {
        place.cell == held.next ? upper.swap(lower) : stretch(map.row(place.cell), across, upper);
        stretch(map.row(place.next), across, lower);
        held = place;
      }
      ECOGAZE_DISPATCH(tint_row)
      (upper.data(), lower.data(), place.share, tints[p], plane.columns, plane.row(r));
    }
  }
}

}  // namespace ecogaze
