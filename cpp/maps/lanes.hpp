// Vector steps that several of these kernels take. Only *_kernel.cpp files include this.
#pragma once

#include <type_traits>

#include "base/simd.hpp"
#include "maps/tiles.hpp"

namespace ecogaze::ECOGAZE_PATH {

// A reduction by halves, which is quicker than lane by lane.
template <typename V, typename Combine>
ECOGAZE_INLINE auto fold(V values, Combine combine) {
  using T = std::remove_cvref_t<decltype(values[0])>;
  constexpr int kHalf = sizeof(V) / sizeof(T) / 2;
  if constexpr (kHalf == 1) {
    return combine(T{values[0]}, T{values[1]});
  } else {
    Vector<T, kHalf> halves[2];
    std::memcpy(halves, &values, sizeof values);
    return fold(combine(halves[0], halves[1]), combine);
  }
}

ECOGAZE_INLINE Floats as_byte(Floats values, float scale) {
  return convert<Floats>(convert<Ints>(values * scale + 0.5f));
}

// Sets the cells of a tile that are off the frame.
ECOGAZE_INLINE void pad(Tile& tile, const Box& box, float value) {
  if (box.size() == Tile::kCells) return;
  for (Index r = 0; r < Tile::kRows; ++r) {
    float* row = tile.values + r * Tile::kColumns;
    std::fill(row + (r < box.rows ? box.columns : 0), row + Tile::kColumns, value);
  }
}

// Of values that are not negative.
template <typename VectorAt>
ECOGAZE_INLINE float high_of(VectorAt vector_at) {
  Floats high[4] = {};
  for (Index i = 0; i < Tile::kCells; i += 4 * kLanes) {
#pragma GCC unroll 4
    for (Index part = 0; part < 4; ++part)
      high[part] = max(high[part], vector_at(i + part * kLanes));
  }
  return fold(max(max(high[0], high[1]), max(high[2], high[3])),
              [](auto a, auto b) { return max(a, b); });
}

// Fills a tile with `vector_at` each cell, of which `count` are on the frame. The first is
// `origin`, as are those off the frame. Sums are measured from it, so that a flat map keeps its
// digits.
template <typename VectorAt>
ECOGAZE_INLINE void fill(Tile& tile, float origin, Index count, VectorAt vector_at) {
  Floats low[2] = {splat(origin), splat(origin)}, high[2] = {low[0], low[0]};
  Floats sums[2] = {}, squares[2] = {};
  for (Index i = 0; i < Tile::kCells; i += 2 * kLanes) {
#pragma GCC unroll 2
    for (Index part = 0; part < 2; ++part) {
      const Floats values = vector_at(i + part * kLanes), offsets = values - origin;
      store(tile.values + i + part * kLanes, values);
      low[part] = min(low[part], values), high[part] = max(high[part], values);
      sums[part] += offsets, squares[part] += offsets * offsets;
    }
  }
  const auto plus = [](auto a, auto b) { return a + b; };
  const double sum = fold(sums[0] + sums[1], plus);
  tile.low = fold(min(low[0], low[1]), [](auto a, auto b) { return min(a, b); });
  tile.high = fold(max(high[0], high[1]), [](auto a, auto b) { return max(a, b); });
  tile.sum = double{origin} * count + sum;
  tile.squares = fold(squares[0] + squares[1], plus) - sum * sum / count;
}

}  // namespace ecogaze::ECOGAZE_PATH
