#include "maps/lanes.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

using Parts = std::span<const TiledMap* const>;

// No value of the parts' sum is higher, in this tile.
float bound_of(Parts parts, Index number) {
  float bound = 0;
  for (const TiledMap* part : parts) bound += part->tile_or_zeros(number).high;
  return bound;
}

// Returns the values of the parts' sum in a tile that is not empty, which may be put in `room`.
const float* sum_of_parts(Parts parts, Index number, Tile& room) {
  const float* sum = nullptr;
  for (const TiledMap* part : parts) {
    if (!part->tiles[number]) continue;
    const float* values = part->tiles[number]->values;
    for (Index i = 0; sum && i < Tile::kCells; i += kLanes)
      store(room.values + i, load(sum + i) + load(values + i));
    sum = sum ? room.values : values;
  }
  return sum;
}

float peak_of(Parts parts, Index tiles) {
  float peak = 0;
  for (const TiledMap* part : parts) {
    for (Index number = 0; number < tiles; ++number)
      peak = std::max(peak, part->tile_or_zeros(number).high);
  }
  Tile room;
  for (Index number = 0; number < tiles; ++number) {
    if (bound_of(parts, number) <= peak) continue;
    const float* sum = sum_of_parts(parts, number, room);
    peak = std::max(peak, high_of([&](Index i) { return load(sum + i); }));
  }
  return peak;
}

}  // namespace

void sum_tiles(Parts parts, bool to_bytes, TiledMap& sum) {
  const float peak = to_bytes ? peak_of(parts, sum.count()) : 0;
  const float scale = peak > 0 ? static_cast<float>(255.0 / peak) : 0;
  Tile room;
  sum.for_each([&](Index number, const Box& box) {
    const float bound = bound_of(parts, number);
    if ((to_bytes ? as_byte(splat(bound), scale)[0] : bound) == 0) {
      sum.tiles[number] = nullptr;
      return;
    }
    const float* values = sum_of_parts(parts, number, room);
    Tile& tile = sum.tiles[number] ? *sum.tiles[number] : sum.add(number);
    if (to_bytes) {
      fill(tile, as_byte(splat(values[0]), scale)[0], box.size(),
           [&](Index i) { return as_byte(load(values + i), scale); });
    } else {
      fill(tile, values[0], box.size(), [&](Index i) { return load(values + i); });
    }
    pad(tile, box, 0);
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
