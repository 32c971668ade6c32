#include "maps/tiles.hpp"

#include <limits>

namespace ecogaze {

namespace {

// The allocator would hand maps of this size back to the system, which clears them again for the
// next frame. The last one given up is also the likeliest to be still in the cache.
constexpr std::size_t kMostSpareBytes = 64 << 20;
thread_local std::vector<std::unique_ptr<Tile[]>> spare_rooms;
thread_local Index spare_count = 0;  // of the tiles in each

}  // namespace

TiledMap::Room TiledMap::room_for(Index count) {
  if (count != spare_count) spare_rooms.clear(), spare_count = count;
  // What is never used of it is never touched, and so costs nothing.
  if (spare_rooms.empty()) return Room(new Tile[count], {count});
  Room room(spare_rooms.back().release(), {count});
  spare_rooms.pop_back();
  return room;
}

void TiledMap::Recycle::operator()(Tile* room) const {
  std::unique_ptr<Tile[]> owned(room);
  if (count == spare_count && (spare_rooms.size() + 1) * count * sizeof(Tile) <= kMostSpareBytes) {
    spare_rooms.push_back(std::move(owned));
  }
}

TiledMap::TiledMap(Tiling tiling) : Tiling(tiling), tiles(count()), stored_(room_for(count())) {}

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
