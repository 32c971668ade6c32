// How many of a map's pixels reach each of some levels: an ROC curve without sorting the map.
// T is float or double.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/dispatch.hpp"
#include "maps/tiles.hpp"

namespace ecogaze {

// A value's rank is the number of levels that it reaches. Values are sorted into bins that seldom
// hold two levels. Bins follow the bits of a float, so they are even among the lowest levels and
// widen above: that suits both flat and sharply peaked maps.
template <typename T>
class Ranks {
 public:
  // Marks a bin that holds several levels, and so needs a search.
  static constexpr std::uint32_t kCrowded = 1u << 31;

  struct Bin {
    T next_level;                 // the first in this bin or above it
    std::uint32_t levels_before;  // with kCrowded

    [[gnu::always_inline]] std::uint32_t rank(T value) const {
      return levels_before + (value >= next_level);
    }
  };

  // There is at least one level, and they rise strictly.
  explicit Ranks(std::vector<T> rising);

  [[gnu::always_inline]] std::uint32_t bin(T value) const {
    const T raised = value > low_ ? value : low_;
    const float above = static_cast<float>((raised < high_ ? raised : high_) - low_) + knee_;
    return ((std::bit_cast<std::uint32_t>(above) & INT32_MAX) -
            std::bit_cast<std::uint32_t>(knee_)) >>
           shift_;
  }

  [[gnu::always_inline]] const Bin& operator[](std::uint32_t bin) const { return bins_[bin]; }

  [[gnu::always_inline]] std::uint32_t rank(T value) const {
    const Bin* own = &bins_[bin(value)];
    if (own->levels_before < kCrowded) return own->rank(value);
    const auto first = levels.begin() + (own[0].levels_before & ~kCrowded);
    const auto end = levels.begin() + (own[1].levels_before & ~kCrowded);
    return std::upper_bound(first, end, value) - levels.begin();
  }

  std::vector<T> levels;

 private:
  T low_, high_;
  float knee_;
  int shift_ = 0;
  std::vector<Bin> bins_;
};

// Counts pixels as parts of a map are added, or with a sign of -1 taken away.
template <typename T>
class Tally {
 public:
  explicit Tally(std::span<const double> levels);

  void add(Plane<const T> map, const Box& box, Index sign = 1);
  // `box` is the tile's place on the frame.
  void add(const Tile& tile, const Box& box, Index sign = 1)
    requires std::is_same_v<T, float>;
  void add_sorted(std::span<const T> values);
  void add_zeros(Index count);
  // If not, all values from `low` to `high` have one rank.
  bool may_have_level_in(T low, T high) const {
    return low < ranks_.levels.back() && high >= ranks_.levels.front();
  }
  // Ends the counting.
  void close();
  // After that: how many pixels are at or above one of the levels.
  Index reaching(double level) const;

 private:
  bool has_levels_;
  Ranks<T> ranks_;
  std::vector<Index> pixels_of_rank_;
};

// Adds `sign` for each pixel of the box, but perhaps not for those of rank 0.
ECOGAZE_DECLARE_KERNEL(template <typename T> void count_ranks(Plane<const T> map, const Box& box,
                                                              const Ranks<T>& ranks, Index sign,
                                                              Index* pixels_of_rank));

// The same for a whole tile, whose ranks are `first` to `last`.
ECOGAZE_DECLARE_KERNEL(void count_few_ranks(const Tile& tile, const float* levels, Index first,
                                            Index last, Index sign, Index* pixels_of_rank));

}  // namespace ecogaze
