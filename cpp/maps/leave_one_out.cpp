// The others' map differs from everyone's only in the tiles that the left-out observer reaches. So
// every sum and count is everyone's, with those tiles exchanged. No whole map is held.
#include "maps/leave_one_out.hpp"

#include <algorithm>

#include "base/denormals.hpp"

namespace ecogaze {
namespace {

std::vector<Spot> spots_by_row(Pixels pixels, const Gaussian& frame) {
  require_inside(pixels, frame.columns * frame.rows);
  std::vector<std::int32_t> sorted(pixels.begin(), pixels.end());
  std::ranges::sort(sorted);
  const auto width = static_cast<std::int32_t>(frame.columns);
  std::vector<Spot> spots;
  spots.reserve(sorted.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || sorted[i] != sorted[i - 1])
      spots.push_back({sorted[i] % width, sorted[i] / width, 0});
    ++spots.back().weight;
  }
  return spots;
}

// A pixel at which a map is read: the one at `place` in the set numbered `set`.
struct Mark {
  Index turn, cell, set, place;
};

// In order of turn.
std::vector<Mark> marks_of(std::span<const Pixels> sets, const Gaussian& frame) {
  std::vector<Mark> marks;
  for (Index set = 0; set < std::ssize(sets); ++set) {
    require_inside(sets[set], frame.columns * frame.rows);
    for (Index place = 0; place < std::ssize(sets[set]); ++place) {
      const Index column = sets[set][place] % frame.columns, row = sets[set][place] / frame.columns;
      marks.push_back({turn_of(column, row, frame), Tiling::cell_of(column, row), set, place});
    }
  }
  std::ranges::sort(marks, {}, &Mark::turn);
  return marks;
}

std::span<const Mark> marks_in(const Box& tile, std::span<const Mark> marks,
                               const Gaussian& frame) {
  const Index turn = turn_of(tile.left, tile.top, frame);
  return {std::ranges::lower_bound(marks, turn, {}, &Mark::turn),
          std::ranges::upper_bound(marks, turn, {}, &Mark::turn)};
}

// The summary of each observer's others, from the tiles that have been added; the rest are zeros.
class Summaries {
 public:
  Summaries(std::size_t observers, Index pixels)
      : pixels_(pixels), zeros_(pixels), changes_(observers) {}

  void add(const Tiles& tiles) {
    const Tile& all = tiles.everyone;
    const auto plain_squares = [share = 1.0 / tiles.box.size()](const Tile& tile) {
      return tile.squares + tile.sum * tile.sum * share;
    };
    const double squares = plain_squares(all);
    zeros_ -= tiles.box.size();
    everyone_.sum += all.sum, everyone_.squares += squares;
    everyone_.low = std::min(everyone_.low, all.low);
    for (std::size_t k = 0; k < tiles.observers.size(); ++k) {
      const Tile& others = tiles.others[k];
      Sums& change = changes_[tiles.observers[k]];
      change.sum += others.sum - all.sum, change.squares += plain_squares(others) - squares;
      change.low = std::min(change.low, others.low);
      change.high = std::max(change.high, others.high);
    }
    if (all.high <= least_high_) return;
    least_high_ = all.high;
    auto listed = tiles.observers.begin();
    for (Index observer = 0; observer < std::ssize(changes_); ++observer) {
      float& high = changes_[observer].high;
      if (listed != tiles.observers.end() && *listed == observer) {
        ++listed;
      } else {
        high = std::max(high, all.high);
      }
      least_high_ = std::min(least_high_, high);
    }
  }

  Index zeros() const { return zeros_; }

  Summary without(std::size_t observer) const {
    const Sums& change = changes_[observer];
    const double count = pixels_, sum = everyone_.sum + change.sum;
    // Leaving somebody out raises nothing, so everyone's low cannot be too low.
    return {count, zeros_ > 0 ? 0 : std::min(everyone_.low, change.low), change.high, sum / count,
            everyone_.squares + change.squares - sum * sum / count};
  }

 private:
  struct Sums {
    double sum = 0, squares = 0;
    float low = std::numeric_limits<float>::infinity(), high = 0;
  };

  Index pixels_, zeros_;
  Sums everyone_;
  std::vector<Sums> changes_;  // the sums are what leaving the observer out adds to everyone's
  float least_high_ = 0;
};

// The first pass. It draws only the tiles that hold points, unless a low and high are needed.
std::vector<Probe> probes_of(const Gaussian& gaussian, std::span<const std::vector<Spot>> spots,
                             std::span<const Pixels> points, const WantedAucs& wanted) {
  const std::vector<Mark> marks = marks_of(points, gaussian);
  std::vector<Index> marked;
  for (const Mark& mark : marks) marked.push_back(mark.turn);
  std::vector<std::vector<double>> values;
  for (const Pixels own : points) values.emplace_back(own.size());
  Summaries summaries(spots.size(), gaussian.columns * gaussian.rows);
  const auto read = [&](const Tiles& tiles) {
    summaries.add(tiles);
    for (const Mark& mark : marks_in(tiles.box, marks, gaussian)) {
      const auto [own, end] =
          std::equal_range(tiles.observers.begin(), tiles.observers.end(), mark.set);
      const Tile& others =
          own == end ? tiles.everyone : tiles.others[own - tiles.observers.begin()];
      values[mark.set][mark.place] = others.values[mark.cell];
    }
  };
  ECOGAZE_DISPATCH(visit_others)(gaussian, spots, wanted.need_tenths() ? nullptr : &marked, nullptr,
                                 read);
  std::vector<Probe> probes;
  for (std::size_t i = 0; i < points.size(); ++i) {
    probes.emplace_back(points[i], values[i], summaries.without(i), wanted);
  }
  return probes;
}

std::vector<PointScores> scores_of(const Gaussian& gaussian,
                                   std::span<const std::vector<Spot>> spots,
                                   std::span<Probe> probes, Pixels negatives, Halves* halves) {
  const std::vector<Mark> marks = marks_of({&negatives, 1}, gaussian);
  std::vector<float> at_negatives(negatives.size());
  Summaries summaries(spots.size(), gaussian.columns * gaussian.rows);
  Tally<float> everyone(levels_of(probes));
  std::vector<Tally<float>> changes;
  for (const Probe& probe : probes) changes.emplace_back(probe.levels);

  ECOGAZE_DISPATCH(visit_others)(gaussian, spots, nullptr, halves, [&](const Tiles& tiles) {
    const Tile& all = tiles.everyone;
    const auto here = marks_in(tiles.box, marks, gaussian);
    summaries.add(tiles);
    everyone.add(all, tiles.box);
    for (const Mark& mark : here) at_negatives[mark.place] = all.values[mark.cell];
    for (std::size_t k = 0; k < tiles.observers.size(); ++k) {
      const Index observer = tiles.observers[k];
      if (changes[observer].may_have_level_in(std::min(all.low, tiles.others[k].low),
                                              std::max(all.high, tiles.others[k].high))) {
        changes[observer].add(all, tiles.box, -1);
        changes[observer].add(tiles.others[k], tiles.box);
      }
      for (const Mark& mark : here) {
        probes[observer].add_negative(all.values[mark.cell], -1);
        probes[observer].add_negative(tiles.others[k].values[mark.cell]);
      }
    }
  });

  everyone.add_zeros(summaries.zeros());
  everyone.close();
  std::vector<PointScores> scores;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    changes[i].close();
    probes[i].add_counts(everyone);
    probes[i].add_counts(changes[i]);
    for (const float value : at_negatives) probes[i].add_negative(value);
    scores.push_back(probes[i].scores(summaries.without(i), 1.0 / probes.size()));
  }
  return scores;
}

}  // namespace

std::vector<PointScores> leave_one_out(const Gaussian& gaussian, std::span<const Pixels> samples,
                                       std::span<const Pixels> points, const WantedAucs& wanted,
                                       Halves* halves) {
  require(samples.size() == points.size(), "each observer needs samples and points");
  std::vector<std::size_t> present;
  std::vector<std::vector<Spot>> spots;
  std::vector<Pixels> their_points;
  for (std::size_t observer = 0; observer < samples.size(); ++observer) {
    if (samples[observer].empty()) continue;
    present.push_back(observer);
    spots.push_back(spots_by_row(samples[observer], gaussian));
    their_points.push_back(points[observer]);
  }
  std::vector<PointScores> scores(samples.size());
  if (present.size() < 2) return scores;
  const FlushDenormals flushing;
  auto probes = probes_of(gaussian, spots, their_points, wanted);
  const auto found = scores_of(gaussian, spots, probes, wanted.negatives, halves);
  for (std::size_t i = 0; i < present.size(); ++i) scores[present[i]] = found[i];
  return scores;
}

}  // namespace ecogaze
