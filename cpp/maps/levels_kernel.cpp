// A small patch of a smooth map spans few levels, and is compared with just those. In other patches
// each pixel looks up its rank.
#include <limits>

#include "maps/lanes.hpp"
#include "maps/levels.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr Index kPatchRows = 8;

template <typename T>
ECOGAZE_INLINE void rank_patch(const Vector<T> (&patch)[kPatchRows], const Ranks<T>& ranks,
                               Index sign, Index* pixels_of_rank) {
  constexpr auto kCrowded = Ranks<T>::kCrowded;
  const T* levels = ranks.levels.data();
  constexpr Index kPixels = kPatchRows * kVectorBytes / sizeof(T), kMostCompared = kPixels / 4;
  Vector<T> lows = patch[0], highs = patch[0];
  for (const Vector<T>& row : patch) lows = min(lows, row), highs = max(highs, row);
  const T high = fold(highs, [](auto a, auto b) { return max(a, b); });
  if (high < levels[0]) return;
  const T low = fold(lows, [](auto a, auto b) { return min(a, b); });
  const Index first = ranks.rank(low), last = ranks.rank(high);
  if (last - first <= kMostCompared) {
    Index reaching = kPixels;
    for (Index k = first; k < last; ++k) {
      decltype(lows < highs) counts{};
      for (const Vector<T>& row : patch) counts = row >= levels[k] ? counts + 1 : counts;
      const Index higher = fold(counts, [](auto a, auto b) { return a + b; });
      pixels_of_rank[k] += sign * (reaching - higher);
      reaching = higher;
    }
    pixels_of_rank[last] += sign * reaching;
    return;
  }
  T values[kPixels];
  std::uint32_t numbers[kPixels], found[kPixels];
  typename Ranks<T>::Bin bins[kPixels];
  std::memcpy(values, patch, sizeof values);
  // In loops of their own, the two that only compute are vectorised.
  for (Index i = 0; i < kPixels; ++i) numbers[i] = ranks.bin(values[i]);
#pragma GCC unroll 16
  for (Index i = 0; i < kPixels; ++i) std::memcpy(&bins[i], &ranks[numbers[i]], sizeof bins[i]);
  std::uint32_t marks = 0;
  for (Index i = 0; i < kPixels; ++i) marks |= found[i] = bins[i].rank(values[i]);
  for (Index i = 0; marks >= kCrowded && i < kPixels; ++i) {
    if (found[i] >= kCrowded) [[unlikely]]
      found[i] = ranks.rank(values[i]);
  }
#pragma GCC unroll 16
  for (const std::uint32_t rank : found) pixels_of_rank[rank] += sign;
}

}  // namespace

template <typename T>
void count_ranks(Plane<const T> map, const Box& box, const Ranks<T>& ranks, Index sign,
                 Index* pixels_of_rank) {
  constexpr Index kWidth = kVectorBytes / sizeof(T);
  constexpr T kBelowAll = -std::numeric_limits<T>::infinity();
  const Index bottom = box.top + box.rows, right = box.left + box.columns;
  for (Index top = box.top; top < bottom; top += kPatchRows) {
    for (Index left = box.left; left < right; left += kWidth) {
      const Index rows = bottom - top, columns = std::min(kWidth, right - left);
      Vector<T> patch[kPatchRows];
      if (rows >= kPatchRows && columns == kWidth) [[likely]] {
#pragma GCC unroll 8
        for (Index r = 0; r < kPatchRows; ++r) patch[r] = load(&map(top + r, left));
      } else {
#pragma GCC unroll 8
        for (Index r = 0; r < kPatchRows; ++r) {
          patch[r] =
              r >= rows ? splat(kBelowAll) : load_part(&map(top + r, left), columns, kBelowAll);
        }
      }
      rank_patch(patch, ranks, sign, pixels_of_rank);
    }
  }
}

void count_few_ranks(const Tile& tile, const float* levels, Index first, Index last, Index sign,
                     Index* pixels_of_rank) {
  Index reaching = Tile::kCells;
  for (Index k = first; k < last; ++k) {
    Ints counts[4] = {};
#pragma GCC unroll 32
    for (Index i = 0; i < Tile::kCells / kLanes; ++i) {
      counts[i % 4] =
          load(tile.values + i * kLanes) >= levels[k] ? counts[i % 4] + 1 : counts[i % 4];
    }
    const Index higher =
        fold(counts[0] + counts[1] + counts[2] + counts[3], [](auto a, auto b) { return a + b; });
    pixels_of_rank[k] += sign * (reaching - higher);
    reaching = higher;
  }
  pixels_of_rank[last] += sign * reaching;
}

template void count_ranks(Plane<const float>, const Box&, const Ranks<float>&, Index, Index*);
template void count_ranks(Plane<const double>, const Box&, const Ranks<double>&, Index, Index*);

}  // namespace ecogaze::ECOGAZE_PATH
