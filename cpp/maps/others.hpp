// Everyone's density and, for each observer, that of all the others, one tile at a time.
#pragma once

#include <functional>

#include "maps/density.hpp"

namespace ecogaze {

// One tile that somebody reaches. For an observer who is not listed, the others are everyone.
struct Tiles {
  Box box;
  const Tile& everyone;
  std::span<const std::int32_t> observers;
  std::span<const Tile> others;
};

// The maps of everyone, of the observers before `split` and of the rest, with a peak of 1 for each
// sample. They come almost free with the others' tiles.
struct Halves {
  Index split;
  TiledMap everyone, first, second;
};

// The place of a pixel's tile in the order of visits: down each upright strip, from the left.
inline Index turn_of(Index column, Index row, const Gaussian& frame) {
  return column / Tile::kColumns * ((frame.rows + Tile::kRows - 1) / Tile::kRows) +
         row / Tile::kRows;
}

// Each observer's spots are in order of row. It visits all tiles, or those whose turns are in the
// rising list `only`, and adds them to `halves` if that is given. A tile has the same values
// whichever others are asked for.
ECOGAZE_DECLARE_KERNEL(void visit_others(const Gaussian& gaussian,
                                         std::span<const std::vector<Spot>> spots,
                                         const std::vector<Index>* only, Halves* halves,
                                         const std::function<void(const Tiles&)>& visit));

}  // namespace ecogaze
