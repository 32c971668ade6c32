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

}  // namespace ecogaze::ECOGAZE_PATH
