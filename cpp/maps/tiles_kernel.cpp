#include "maps/lanes.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

float high_of(const Tile& tile) {
  Floats high[4] = {};
  for (Index i = 0; i < Tile::kCells; i += 4 * kLanes) {
#pragma GCC unroll 4
    for (Index part = 0; part < 4; ++part) {
      high[part] = max(high[part], load(tile.values + i + part * kLanes));
    }
  }
  return fold(max(max(high[0], high[1]), max(high[2], high[3])),
              [](auto a, auto b) { return max(a, b); });
}

}  // namespace

void measure_tiles(TiledMap& map, bool to_bytes) {
  float peak = 0;
  map.for_each([&](Index number, const Box& box) {
    Tile* tile = map.tiles[number];
    if (!tile) return;
    pad(*tile, box, tile->values[0]);
    if (to_bytes) peak = std::max(peak, tile->high = high_of(*tile));
  });
  const auto scale = static_cast<float>(255.0 / peak);
  map.for_each([&](Index number, const Box& box) {
    Tile*& tile = map.tiles[number];
    if (tile && peak > 0 && as_byte(splat(tile->high), scale)[0] == 0) tile = nullptr;
    if (!tile) return;
    const float* values = tile->values;
    if (peak > 0) {
      fill(*tile, as_byte(splat(values[0]), scale)[0], box.size(),
           [&](Index i) { return as_byte(load(values + i), scale); });
    } else {
      fill(*tile, values[0], box.size(), [&](Index i) { return load(values + i); });
    }
    pad(*tile, box, 0);
  });
}

void add_tiles(TiledMap& map, const float* band, Index top, Index left, Index right) {
  for (; left < right; left += Tile::kColumns) {
    const Box box = map.box_at(left, top);
    const float* first = band + left;
    Tile& tile = map.add(map.tile_of(left, top));
    if (box.size() == Tile::kCells) {
      fill(tile, *first, Tile::kCells, [&, stride = map.columns](std::size_t i) {
        return load(first + i / Tile::kColumns * stride + i % Tile::kColumns);
      });
      continue;
    }
    pad(tile, box, *first);
    for (Index r = 0; r < box.rows; ++r) {
      std::copy_n(first + r * map.columns, box.columns, tile.values + r * Tile::kColumns);
    }
    fill(tile, *first, box.size(), [&](Index i) { return load(tile.values + i); });
    pad(tile, box, 0);
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
