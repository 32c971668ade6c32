// A map as small tiles that know their own range and sums. Those that are all zeros, as most of a
// density map's are, take neither memory nor time, and most others need not be read for an AUC.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "base/dispatch.hpp"
#include "base/views.hpp"
#include "maps/summary.hpp"
#include "saliency/separable.hpp"

namespace ecogaze {

struct Box {
  Index left, top, columns, rows;

  Index size() const { return columns * rows; }
};

struct Tile {
  // Whole vectors on every path.
  static constexpr Index kColumns = 32, kRows = 16, kCells = kColumns * kRows;

  alignas(64) float values[kCells];
  // Of the cells that are on the frame.
  float low, high;
  double sum;
  double squares;  // of the distances from the mean

  Plane<const float> plane() const { return {values, kRows, kColumns}; }
};

inline constexpr Tile kZeroTile{};

// A frame's tiles, numbered row by row.
struct Tiling {
  Index columns, rows;

  Index across() const { return (columns + Tile::kColumns - 1) / Tile::kColumns; }
  Index count() const { return across() * ((rows + Tile::kRows - 1) / Tile::kRows); }
  Index tile_of(Index column, Index row) const {
    return row / Tile::kRows * across() + column / Tile::kColumns;
  }
  static Index cell_of(Index column, Index row) {
    return row % Tile::kRows * Tile::kColumns + column % Tile::kColumns;
  }
  Box box_at(Index left, Index top) const {
    return {left, top, std::min(Tile::kColumns, columns - left), std::min(Tile::kRows, rows - top)};
  }

  // Calls visit(number, box).
  template <typename Visit>
  [[gnu::always_inline]] void for_each(Visit&& visit) const {
    for (Index top = 0, number = 0; top < rows; top += Tile::kRows) {
      for (Index left = 0; left < columns; left += Tile::kColumns) {
        visit(number++, box_at(left, top));
      }
    }
  }
};

// Cells that are off the frame hold zeros.
struct TiledMap : Tiling {
  // All zeros.
  explicit TiledMap(Tiling tiling);
  // A copy of a finite map.
  explicit TiledMap(Plane<const float> map);
  // A finite map, filtered.
  TiledMap(Plane<const float> map, const SeparableFilter& filter);

  Tile& add(Index number) { return *(tiles[number] = &stored_[used_++]); }
  // Once the tiles are complete.
  void summarise();

  Index size() const { return columns * rows; }
  const Tile& tile_or_zeros(Index number) const {
    return tiles[number] ? *tiles[number] : kZeroTile;
  }
  float operator()(Index row, Index column) const {
    return tile_or_zeros(tile_of(column, row)).values[cell_of(column, row)];
  }
  void copy_to(Plane<float> map) const;

  std::vector<Tile*> tiles;  // null where all is zero
  Summary summary{};
  std::vector<float> sorted;  // all values, if the map is scored often enough to repay that

 private:
  // Memory that the thread's next map takes over.
  struct Recycle {
    Index count;
    void operator()(Tile* room) const;
  };
  using Room = std::unique_ptr<Tile[], Recycle>;
  static Room room_for(Index count);

  Room stored_;
  Index used_ = 0;
};

// Completes `sum`, which is empty or the only one of the `parts`. These are not negative, and need
// only their tiles' values and highs, with the first value in the cells off the frame. With
// `to_bytes`, the sum is scaled to a peak of 255 and rounded.
ECOGAZE_DECLARE_KERNEL(void sum_tiles(std::span<const TiledMap* const> parts, bool to_bytes,
                                      TiledMap& sum));
// Adds the tiles of the row `top`, from column `left` up to `right`. `band` starts at that row.
ECOGAZE_DECLARE_KERNEL(void add_tiles(TiledMap& map, const float* band, Index top, Index left,
                                      Index right));

}  // namespace ecogaze
