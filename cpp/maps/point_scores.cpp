#include "maps/point_scores.hpp"

#include <algorithm>

#include "maps/levels.hpp"

namespace ecogaze {
namespace {

template <typename T>
void sort_distinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// The thresholds of the sampled AUCs. Rounding must not put a value that is on one below it.
std::vector<double> tenths_of(const Summary& map) {
  std::vector<double> tenths;
  for (int k = 1; k <= 10; ++k) tenths.push_back(map.low + (k / 10.0 - 1e-12) * map.range());
  return tenths;
}

// Counts the rising `values` that are at or above each of the rising `levels`.
std::vector<Index> reaching(std::span<const double> values, std::span<const double> levels) {
  std::vector<Index> counts;
  auto value = values.begin();
  for (const double level : levels) {
    while (value != values.end() && *value < level) ++value;
    counts.push_back(values.end() - value);
  }
  return counts;
}

// By trapezoids from (1, 1), through the point of each rising level, to (0, 0).
double roc_area(std::span<const double> positives, std::span<const double> levels,
                std::span<const Index> negatives_reaching, double negatives) {
  const auto positives_reaching = reaching(positives, levels);
  double area = 0, hits = positives.size(), alarms = negatives;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    area += (alarms - negatives_reaching[k]) * (hits + positives_reaching[k]);
    hits = positives_reaching[k], alarms = negatives_reaching[k];
  }
  return negatives > 0 ? (area + alarms * hits) / (2 * negatives * positives.size()) : kNoScore;
}

// The least T that reaches `level`.
template <typename T>
T rounded_up(double level) {
  const T near = static_cast<T>(level);
  return near < level ? std::nextafter(near, std::numeric_limits<T>::infinity()) : near;
}

}  // namespace

Probe::Probe(const std::function<double(Index)>& value_at, const Summary& map, Pixels pixels,
             const WantedAucs& wanted)
    : map_(map) {
  if (pixels.empty() || map.range() == 0) return;
  std::vector<std::pair<double, Index>> seen;
  for (const Index pixel : pixels) seen.emplace_back(value_at(pixel), pixel);
  std::ranges::sort(seen);
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const double value = seen[i].first;
    at_points_.push_back(value);
    if (i == 0 || seen[i] != seen[i - 1]) at_pixels_.push_back(value);
    if (wanted.judd && (i == 0 || value != levels.back())) levels.push_back(value);
  }
  judd_levels_ = levels.size();
  if (at_pixels_.size() > 1) {
    tenths_ = tenths_of(map);
    if (wanted.borji) levels.insert(levels.end(), tenths_.begin(), tenths_.end());
    negatives_ = wanted.negatives.size();
    negatives_reaching_.resize(tenths_.size());
    for (const Index pixel : wanted.negatives) {
      const double value = value_at(pixel);
      for (std::size_t k = 0; k < tenths_.size(); ++k)
        negatives_reaching_[k] += value >= tenths_[k];
    }
  }
  counts.resize(levels.size());
}

PointScores Probe::scores(double uniform_share) const {
  PointScores found;
  if (at_pixels_.empty()) return found;
  const double pixels = at_pixels_.size();
  double above_mean = 0, bits = 0;
  for (const double value : at_pixels_) {
    above_mean += value - map_.mean;
    const double share = (value - map_.low) / map_.sum_above_low();
    bits += std::log2(kEpsilon + std::lerp(share, 1 / map_.count, uniform_share));
  }
  found.nss = above_mean / pixels / std::sqrt(map_.squares / (map_.count - 1));
  found.log_likelihood = bits / pixels;
  if (judd_levels_ > 0) {
    const auto own_levels = std::span(levels).first(judd_levels_);
    auto unseen = reaching(at_pixels_, own_levels);
    for (std::size_t k = 0; k < judd_levels_; ++k) unseen[k] = counts[k] - unseen[k];
    found.auc_judd = roc_area(at_points_, own_levels, unseen, map_.count - pixels);
  }
  if (levels.size() > judd_levels_) {
    found.auc_borji =
        roc_area(at_pixels_, tenths_, std::span(counts).subspan(judd_levels_), map_.count);
  }
  found.auc_shuffled = roc_area(at_pixels_, tenths_, negatives_reaching_, negatives_);
  return found;
}

template <typename T>
void add_counts(Plane<const T> map, std::span<Probe> probes, Index sign) {
  std::vector<T> levels;
  for (const Probe& probe : probes) {
    std::ranges::transform(probe.levels, std::back_inserter(levels), rounded_up<T>);
  }
  if (levels.empty()) return;
  sort_distinct(levels);
  std::vector<Index> counts(levels.size());
  ECOGAZE_DISPATCH(count_at_least<T>)(map, levels, counts.data());
  for (Probe& probe : probes) {
    for (std::size_t k = 0; k < probe.levels.size(); ++k) {
      const auto place = std::ranges::lower_bound(levels, rounded_up<T>(probe.levels[k]));
      probe.counts[k] += sign * counts[place - levels.begin()];
    }
  }
}

template <typename T>
std::vector<PointScores> point_scores(Plane<const T> map, const Summary& summary,
                                      std::span<const Pixels> sets, const WantedAucs& wanted) {
  require_inside(wanted.negatives, map.size());
  std::vector<Probe> probes;
  for (const Pixels pixels : sets) {
    require_inside(pixels, map.size());
    probes.emplace_back([&](Index pixel) { return map.data[pixel]; }, summary, pixels, wanted);
  }
  add_counts(map, std::span(probes));
  std::vector<PointScores> scores;
  for (const Probe& probe : probes) scores.push_back(probe.scores());
  return scores;
}

template void add_counts(Plane<const float>, std::span<Probe>, Index);
template std::vector<PointScores> point_scores(Plane<const float>, const Summary&,
                                               std::span<const Pixels>, const WantedAucs&);
template std::vector<PointScores> point_scores(Plane<const double>, const Summary&,
                                               std::span<const Pixels>, const WantedAucs&);

}  // namespace ecogaze
