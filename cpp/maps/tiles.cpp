#include "maps/tiles.hpp"

#include <limits>

namespace ecogaze {

// Room that is never used is never touched, and so costs nothing.
TiledMap::TiledMap(Tiling tiling) : Tiling(tiling), tiles(count()), stored_(new Tile[count()]) {}

TiledMap::TiledMap(Plane<const float> map) : TiledMap(Tiling{map.columns, map.rows}) {
  require(map.size() > 0, "a map cannot be empty");
  for_each([&](Index number, const Box& box) {
    float* values = add(number).values;
    for (Index r = 0; r < box.rows; ++r) {
      std::copy_n(&map(box.top + r, box.left), box.columns, values + r * Tile::kColumns);
    }
  });
  ECOGAZE_DISPATCH(measure_tiles)(*this, false);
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
  const double pixels = static_cast<double>(size());
  summary = {pixels, low, high, sum / pixels, squares - sum * sum / pixels};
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
