#include "maps/tiles.hpp"

#include <limits>

namespace ecogaze {

// Room that is never used is never touched, and so costs nothing.
TiledMap::TiledMap(Tiling tiling) : Tiling(tiling), tiles(count()), stored_(new Tile[count()]) {}

TiledMap::TiledMap(Plane<const float> map) : TiledMap(Tiling{map.columns, map.rows}) {
  require(map.size() > 0, "a map cannot be empty");
  for (Index top = 0; top < rows; top += Tile::kRows) {
    ECOGAZE_DISPATCH(add_tiles)(*this, map.row(top), top, 0, columns);
  }
  summarise();
}

TiledMap::TiledMap(Plane<const float> map, const SeparableFilter& filter)
    : TiledMap(Tiling{filter.columns, filter.rows}) {
  static_assert(Tile::kColumns == 2 * kColumnBlock);
  std::vector<Tile> room(across());
  const Plane<float> band{reinterpret_cast<float*>(room.data()), Tile::kRows, columns};
  filter.apply(map, band, [&](Index top, Index left, Index right) {
    ECOGAZE_DISPATCH(add_tiles)(*this, band.data, top, left, right);
  });
  summarise();
}

void TiledMap::summarise() {
  float low = std::numeric_limits<float>::infinity(), high = -low;
  double sum = 0, squares = 0;
  for (Index number = 0; number < count(); ++number) {
    const Tile& tile = tile_or_zeros(number);
    low = std::min(low, tile.low), high = std::max(high, tile.high);
    sum += tile.sum, squares += tile.squares;
  }
  const double mean = sum / size();
  for_each([&](Index number, const Box& box) {
    const double surplus = tile_or_zeros(number).sum - mean * box.size();
    squares += surplus * surplus / box.size();
  });
  summary = {static_cast<double>(size()), low, high, mean, squares};
}

void TiledMap::copy_to(Plane<float> map) const {
  for_each([&](Index number, const Box& box) {
    const auto tile = tile_or_zeros(number).plane();
    for (Index r = 0; r < box.rows; ++r) {
      std::copy_n(tile.row(r), box.columns, &map(box.top + r, box.left));
    }
  });
}

}  // namespace ecogaze
