#include "maps/levels.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace ecogaze {
namespace {

constexpr std::size_t kBinsPerLevel = 64;
// A tile that spans more levels is better counted in smaller patches.
constexpr Index kFewLevels = 12;

// The least T that reaches `level`.
template <typename T>
T rounded_up(double level) {
  const T near = static_cast<T>(level);
  return near < level ? std::nextafter(near, std::numeric_limits<T>::infinity()) : near;
}

template <typename T>
std::vector<T> rising(std::span<const double> levels) {
  std::vector<T> values(std::max<std::size_t>(levels.size(), 1));
  std::ranges::transform(levels, values.begin(), rounded_up<T>);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace

template <typename T>
Ranks<T>::Ranks(std::vector<T> rising)
    : levels(std::move(rising)),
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

template <typename T>
Tally<T>::Tally(std::span<const double> levels)
    : has_levels_(!levels.empty()),
      ranks_(rising<T>(levels)),
      pixels_of_rank_(ranks_.levels.size() + 1) {}

template <typename T>
void Tally<T>::add(Plane<const T> map, const Box& box, Index sign) {
  if (has_levels_) ECOGAZE_DISPATCH(count_ranks<T>)(map, box, ranks_, sign, pixels_of_rank_.data());
}

template <typename T>
void Tally<T>::add(const Tile& tile, const Box& box, Index sign)
  requires std::is_same_v<T, float>
{
  const Index first = ranks_.rank(tile.low), last = ranks_.rank(tile.high);
  if (first == last) {
    pixels_of_rank_[first] += sign * box.size();
  } else if (last - first <= kFewLevels && box.size() == Tile::kCells) {
    ECOGAZE_DISPATCH(count_few_ranks)(tile, ranks_.levels.data(), first, last, sign,
                                      pixels_of_rank_.data());
  } else {
    add(tile.plane(), {0, 0, box.columns, box.rows}, sign);
  }
}

template <typename T>
void Tally<T>::add_sorted(std::span<const T> values) {
  auto end = values.end();
  for (Index rank = std::ssize(ranks_.levels); rank > 0; --rank) {
    const auto first = std::lower_bound(values.begin(), end, ranks_.levels[rank - 1]);
    pixels_of_rank_[rank] += end - first;
    end = first;
  }
}

template <typename T>
void Tally<T>::add_zeros(Index count) {
  pixels_of_rank_[ranks_.rank(0)] += count;
}

template <typename T>
void Tally<T>::close() {
  std::partial_sum(pixels_of_rank_.rbegin(), pixels_of_rank_.rend(), pixels_of_rank_.rbegin());
}

template <typename T>
Index Tally<T>::reaching(double level) const {
  return pixels_of_rank_[ranks_.rank(rounded_up<T>(level))];
}

template class Tally<float>;
template class Tally<double>;

}  // namespace ecogaze
