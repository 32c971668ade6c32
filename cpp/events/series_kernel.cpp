#include <algorithm>
#include <limits>

#include "base/simd.hpp"
#include "events/series.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Each lane's median of a window. The lower half and the median are kept in order, by insertion.
Floats medians_from(const float* window) {
  Floats least[kMedianReach + 1];
  std::ranges::fill(least, splat(std::numeric_limits<float>::infinity()));
  for (Index i = 0; i <= 2 * kMedianReach; ++i) {
    const Floats value = load(window + i);
#pragma GCC unroll 16
    for (Index k = kMedianReach; k > 0; --k) least[k] = max(min(value, least[k]), least[k - 1]);
    least[0] = min(value, least[0]);
  }
  return least[kMedianReach];
}

}  // namespace

Rows uneven_steps(std::span<const double> times, double longest) {
  constexpr Index kBlock = 64;
  const auto is_uneven = [&](Index i) {
    const double step = times[i] - times[i - 1];
    return (step < 0) | (step > longest);
  };
  Rows rows;
  for (Index first = 1; first < std::ssize(times); first += kBlock) {
    const Index end = std::min(first + kBlock, std::ssize(times));
    Index found = 0;
    for (Index i = first; i < end; ++i) found |= is_uneven(i);
    for (Index i = first; found && i < end; ++i) {
      if (is_uneven(i)) rows.push_back(i);
    }
  }
  return rows;
}

std::vector<double> running_medians(std::span<const double> values,
                                    std::span<const std::int64_t> edges) {
  require(!edges.empty() && edges.front() == 0 && edges.back() == std::ssize(values) &&
              std::ranges::is_sorted(edges),
          "stretches must cover all values");
  std::vector<double> medians(values.size());
  std::vector<float> padded;
  for (std::size_t stretch = 0; stretch + 1 < edges.size(); ++stretch) {
    const Index first = edges[stretch], count = edges[stretch + 1] - first;
    if (count == 0) continue;
    padded.resize(round_up(count) + 2 * kMedianReach);
    for (Index i = 0; i < count + 2 * kMedianReach; ++i) {
      Index place = i - kMedianReach;
      while (place < 0 || place >= count) place = place < 0 ? -1 - place : 2 * count - 1 - place;
      padded[i] = static_cast<float>(values[first + place]);
    }
    for (Index i = 0; i < count; i += kLanes) {
      float found[kLanes];
      store(found, medians_from(&padded[i]));
      std::copy_n(found, std::min<Index>(kLanes, count - i), &medians[first + i]);
    }
  }
  return medians;
}

}  // namespace ecogaze::ECOGAZE_PATH
