// A small tile of a smooth map spans few levels, and is compared with just those. In other tiles
// each pixel looks up its rank, which is the number of levels that it reaches.
#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "maps/lanes.hpp"
#include "maps/levels.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr Index kTileRows = 8;
constexpr std::size_t kBinsPerLevel = 64;
// Marks a bin that holds several levels, and so needs a search.
constexpr std::uint32_t kCrowded = 1u << 31;

// Sorts values into bins that seldom hold two levels. Bins follow the bits of a float, so they are
// even among the lowest levels and widen above: that suits both flat and sharply peaked maps.
template <typename T>
class Ranks {
 public:
  struct Bin {
    T next_level;                 // the first in this bin or above it
    std::uint32_t levels_before;  // with kCrowded

    std::uint32_t rank(T value) const { return levels_before + (value >= next_level); }
  };

  explicit Ranks(std::span<const T> levels)
      : levels_(levels),
        low_(levels.front()),
        high_(levels.back()),
        knee_(static_cast<float>(levels[(levels.size() + 6) / 8] - low_)) {
    const std::size_t most_bins = std::min<std::size_t>(kBinsPerLevel * levels.size(), 1 << 22);
    while (bin(high_) >= most_bins) ++shift_;
    bins_.resize(bin(high_) + 2, {high_, static_cast<std::uint32_t>(levels.size())});
    auto unfilled = bins_.begin();
    for (std::uint32_t k = 0; k < levels.size(); ++k) {
      const auto own = bins_.begin() + bin(levels[k]);
      if (own < unfilled) own->levels_before |= kCrowded;
      unfilled = std::fill_n(unfilled, own + 1 - unfilled, Bin{levels[k], k});
    }
  }

  ECOGAZE_INLINE std::uint32_t bin(T value) const {
    const float above = static_cast<float>(min(max(value, low_), high_) - low_) + knee_;
    return ((std::bit_cast<std::uint32_t>(above) & INT32_MAX) -
            std::bit_cast<std::uint32_t>(knee_)) >>
           shift_;
  }

  const Bin& operator[](std::uint32_t bin) const { return bins_[bin]; }

  ECOGAZE_INLINE std::uint32_t rank(T value) const {
    const Bin* own = &bins_[bin(value)];
    if (own->levels_before < kCrowded) return own->rank(value);
    const auto first = levels_.begin() + (own[0].levels_before & ~kCrowded);
    const auto end = levels_.begin() + (own[1].levels_before & ~kCrowded);
    return std::upper_bound(first, end, value) - levels_.begin();
  }

 private:
  std::span<const T> levels_;
  T low_, high_;
  float knee_;
  int shift_ = 0;
  std::vector<Bin> bins_;
};

template <typename T>
ECOGAZE_INLINE void rank_tile(const Vector<T> (&tile)[kTileRows], std::span<const T> levels,
                              const Ranks<T>& ranks, Index* pixels_of_rank) {
  constexpr Index kPixels = kTileRows * kVectorBytes / sizeof(T), kMostCompared = kPixels / 4;
  Vector<T> lows = tile[0], highs = tile[0];
  for (const Vector<T>& row : tile) lows = min(lows, row), highs = max(highs, row);
  const T high = fold(highs, [](auto a, auto b) { return max(a, b); });
  if (high < levels[0]) return;
  const T low = fold(lows, [](auto a, auto b) { return min(a, b); });
  const Index first = ranks.rank(low), last = ranks.rank(high);
  if (last - first <= kMostCompared) {
    Index reaching = kPixels;
    for (Index k = first; k < last; ++k) {
      decltype(lows < highs) counts{};
      for (const Vector<T>& row : tile) counts = row >= levels[k] ? counts + 1 : counts;
      const Index higher = fold(counts, [](auto a, auto b) { return a + b; });
      pixels_of_rank[k] += reaching - higher;
      reaching = higher;
    }
    pixels_of_rank[last] += reaching;
    return;
  }
  T values[kPixels];
  std::uint32_t numbers[kPixels], found[kPixels];
  typename Ranks<T>::Bin bins[kPixels];
  std::memcpy(values, tile, sizeof values);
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
  for (const std::uint32_t rank : found) ++pixels_of_rank[rank];
}

}  // namespace

template <typename T>
void count_at_least(Plane<const T> map, std::span<const T> levels, Index* counts) {
  constexpr Index kWidth = kVectorBytes / sizeof(T);
  constexpr T kBelowAll = -std::numeric_limits<T>::infinity();
  const Ranks<T> ranks(levels);
  std::vector<Index> pixels_of_rank(levels.size() + 1);
  for (Index top = 0; top < map.rows; top += kTileRows) {
    for (Index left = 0; left < map.columns; left += kWidth) {
      const Index rows = map.rows - top, columns = std::min(kWidth, map.columns - left);
      Vector<T> tile[kTileRows];
#pragma GCC unroll 8
      for (Index r = 0; r < kTileRows; ++r) {
        tile[r] = r >= rows           ? splat(kBelowAll)
                  : columns == kWidth ? load(&map(top + r, left))
                                      : load_part(&map(top + r, left), columns, kBelowAll);
      }
      rank_tile(tile, levels, ranks, pixels_of_rank.data());
    }
  }
  Index reaching = 0;
  for (Index k = std::ssize(levels) - 1; k >= 0; --k) counts[k] = reaching += pixels_of_rank[k + 1];
}

template void count_at_least(Plane<const float>, std::span<const float>, Index*);
template void count_at_least(Plane<const double>, std::span<const double>, Index*);

}  // namespace ecogaze::ECOGAZE_PATH
