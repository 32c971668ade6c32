#include "maps/point_scores.hpp"

#include <algorithm>

namespace ecogaze {
namespace {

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

template <typename T>
Tally<T> tally_of(Plane<const T> map, std::span<const double> levels) {
  Tally<T> tally(levels);
  tally.add(map, {0, 0, map.columns, map.rows});
  return tally;
}

Tally<float> tally_of(const TiledMap& map, std::span<const double> levels) {
  Tally<float> tally(levels);
  if (!map.sorted.empty()) {
    tally.add_sorted(map.sorted);
    return tally;
  }
  Index zeros = map.size();
  map.for_each([&](Index number, const Box& box) {
    if (const Tile* tile = map.tiles[number]) tally.add(*tile, box), zeros -= box.size();
  });
  tally.add_zeros(zeros);
  return tally;
}

template <typename T>
double value_at(Plane<const T> map, Index pixel) {
  return map.data[pixel];
}

double value_at(const TiledMap& map, std::int32_t pixel) {
  const auto width = static_cast<std::int32_t>(map.columns);
  return map(pixel / width, pixel % width);
}

template <typename Map>
std::vector<PointScores> scores_on(const Map& map, const Summary& summary,
                                   std::span<const Pixels> sets, const WantedAucs& wanted) {
  const auto values_at = [&](Pixels pixels) {
    require_inside(pixels, map.size());
    std::vector<double> values(pixels.size());
    std::ranges::transform(pixels, values.begin(),
                           [&](auto pixel) { return value_at(map, pixel); });
    return values;
  };
  const std::vector<double> at_negatives = values_at(wanted.negatives);
  std::vector<Probe> probes;
  for (const Pixels pixels : sets) {
    Probe& probe = probes.emplace_back(pixels, values_at(pixels), summary, wanted);
    for (const double value : at_negatives) probe.add_negative(value);
  }
  if (const std::vector<double> levels = levels_of(probes); !levels.empty()) {
    auto tally = tally_of(map, levels);
    tally.close();
    for (Probe& probe : probes) probe.add_counts(tally);
  }
  std::vector<PointScores> scores;
  for (const Probe& probe : probes) scores.push_back(probe.scores(summary));
  return scores;
}

}  // namespace

Probe::Probe(Pixels pixels, std::span<const double> values, const Summary& map,
             const WantedAucs& wanted) {
  std::vector<std::pair<double, Index>> seen(pixels.size());
  for (std::size_t i = 0; i < seen.size(); ++i) seen[i] = {values[i], pixels[i]};
  std::ranges::sort(seen);
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const double value = seen[i].first;
    at_points_.push_back(value);
    if (i == 0 || seen[i] != seen[i - 1]) at_pixels_.push_back(value);
    if (wanted.judd && (i == 0 || value != levels.back())) levels.push_back(value);
  }
  judd_levels_ = levels.size();
  if (at_pixels_.size() > 1 && wanted.need_tenths()) {
    tenths_ = tenths_of(map);
    if (wanted.borji) levels.insert(levels.end(), tenths_.begin(), tenths_.end());
    negatives_reaching_.resize(tenths_.size());
  }
  counts_.resize(levels.size());
}

void Probe::add_negative(double value, Index sign) {
  if (tenths_.empty()) return;
  negatives_ += sign;
  for (std::size_t k = 0; k < tenths_.size(); ++k) {
    negatives_reaching_[k] += value >= tenths_[k] ? sign : 0;
  }
}

PointScores Probe::scores(const Summary& map, double uniform_share) const {
  PointScores found;
  if (at_pixels_.empty() || map.range() == 0) return found;
  const double pixels = at_pixels_.size();
  double above_mean = 0, bits = 0;
  for (const double value : at_pixels_) {
    above_mean += value - map.mean;
    const double share = (value - map.low) / map.sum_above_low();
    bits += std::log2(kEpsilon + std::lerp(share, 1 / map.count, uniform_share));
  }
  found.nss = above_mean / pixels / std::sqrt(map.squares / (map.count - 1));
  found.log_likelihood = bits / pixels;
  if (judd_levels_ > 0) {
    const auto own_levels = std::span(levels).first(judd_levels_);
    auto unseen = reaching(at_pixels_, own_levels);
    for (std::size_t k = 0; k < judd_levels_; ++k) unseen[k] = counts_[k] - unseen[k];
    found.auc_judd = roc_area(at_points_, own_levels, unseen, map.count - pixels);
  }
  if (levels.size() > judd_levels_) {
    found.auc_borji =
        roc_area(at_pixels_, tenths_, std::span(counts_).subspan(judd_levels_), map.count);
  }
  found.auc_shuffled = roc_area(at_pixels_, tenths_, negatives_reaching_, negatives_);
  return found;
}

std::vector<double> levels_of(std::span<const Probe> probes) {
  std::vector<double> levels;
  for (const Probe& probe : probes) {
    levels.insert(levels.end(), probe.levels.begin(), probe.levels.end());
  }
  return levels;
}

std::vector<PointScores> point_scores(const AnyMap& map, const Summary& summary,
                                      std::span<const Pixels> sets, const WantedAucs& wanted) {
  const auto score = [&](auto held) {
    if constexpr (std::is_pointer_v<decltype(held)>) {
      return scores_on(*held, summary, sets, wanted);
    } else {
      return scores_on(held, summary, sets, wanted);
    }
  };
  return std::visit(score, map);
}

}  // namespace ecogaze
