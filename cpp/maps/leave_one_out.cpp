// The others' map differs from everyone's only in the box that the left-out observer reaches, so
// only that box is drawn and read again. It is drawn anew, as subtracting would spoil exact zeros.
#include "maps/leave_one_out.hpp"

#include <algorithm>
#include <memory>

namespace ecogaze {
namespace {

struct Patch {
  explicit Patch(const Box& area) : box(area), data(new float[area.rows * area.columns]) {}

  Plane<const float> plane() const { return {data.get(), box.rows, box.columns}; }
  std::span<const float> values() const { return {data.get(), data.get() + plane().size()}; }

  Box box;
  std::unique_ptr<float[]> data;
};

Patch drawn(const Gaussian& gaussian, std::span<const Spot> spots, const Box& box) {
  Patch patch(box);
  gaussian.draw(spots, box, patch.data.get());
  return patch;
}

Patch cropped(Plane<const float> map, const Box& box) {
  Patch patch(box);
  for (Index r = 0; r < box.rows; ++r) {
    std::copy_n(&map(box.top + r, box.left), box.columns, &patch.data[r * box.columns]);
  }
  return patch;
}

// Widened to whole tiles of the kernels, as far as the frame allows.
Box in_whole_tiles(Box box, const Gaussian& frame) {
  box.columns = std::min((box.columns + 31) / 32 * 32, frame.columns);
  box.rows = std::min((box.rows + 7) / 8 * 8, frame.rows);
  box.left = std::min(box.left, frame.columns - box.columns);
  box.top = std::min(box.top, frame.rows - box.rows);
  return box;
}

// `own` is among `all`, and in the same order.
std::vector<Spot> without(std::span<const Spot> all, std::span<const Spot> own) {
  std::vector<Spot> others;
  others.reserve(all.size());
  auto next = own.begin();
  for (Spot spot : all) {
    if (next != own.end() && next->column == spot.column && next->row == spot.row) {
      spot.weight -= next++->weight;
    }
    if (spot.weight > 0) others.push_back(spot);
  }
  return others;
}

// The summary of a map in which the part `before` has become `after`. As nothing has risen,
// the low is exact; the high may be too high.
Summary replaced(const Summary& map, const Summary& before, const Summary& after) {
  if (after.count == map.count) return after;
  const double mean = map.mean + (after.mean - before.mean) * after.count / map.count;
  const auto squares = [&](const Summary& part) {
    return part.squares + part.count * (part.mean - mean) * (part.mean - mean);
  };
  return {map.count, std::min(map.low, after.low), map.high, mean,
          squares(map) - squares(before) + squares(after)};
}

double highest_outside(Plane<const float> map, const Box& box) {
  double high = 0;
  const auto scan = [&](const float* first, const float* end) {
    if (first != end) high = std::max(high, summarise<float>({first, end}).high);
  };
  const float* next = map.data;
  for (Index r = box.top; r < box.top + box.rows; ++r) {
    scan(next, map.row(r) + box.left);
    next = map.row(r) + box.left + box.columns;
  }
  scan(next, map.data + map.size());
  return high;
}

}  // namespace

std::vector<PointScores> leave_one_out(const Gaussian& gaussian, std::span<const Pixels> samples,
                                       std::span<const Pixels> points, const WantedAucs& wanted) {
  require(samples.size() == points.size(), "each observer needs samples and points");
  std::vector<std::int32_t> pooled;
  for (const Pixels pixels : samples) pooled.insert(pooled.end(), pixels.begin(), pixels.end());
  const auto all_spots = gaussian.spots(pooled);
  const Patch everyone = drawn(gaussian, all_spots, {0, 0, gaussian.columns, gaussian.rows});
  const Plane<const float> map = everyone.plane();
  const Summary of_everyone = summarise(everyone.values());
  require_inside(wanted.negatives, map.size());

  std::vector<PointScores> scores(samples.size());
  std::vector<Probe> probes;
  std::vector<std::size_t> scored;
  for (std::size_t observer = 0; observer < samples.size(); ++observer) {
    if (samples[observer].empty() || samples[observer].size() == pooled.size()) continue;
    require_inside(points[observer], map.size());
    const auto spots = gaussian.spots(samples[observer]);
    const Box box = in_whole_tiles(gaussian.reach(spots), gaussian);
    const Patch before = cropped(map, box);
    const Patch others = drawn(gaussian, without(all_spots, spots), box);

    const Summary in_box = summarise(others.values());
    Summary of_others = replaced(of_everyone, summarise(before.values()), in_box);
    if (wanted.borji || !wanted.negatives.empty()) {
      of_others.high = std::max(in_box.high, highest_outside(map, box));
    }

    const auto value_at = [&](Index pixel) {
      const Index r = pixel / map.columns - box.top, c = pixel % map.columns - box.left;
      const bool inside = r >= 0 && r < box.rows && c >= 0 && c < box.columns;
      return inside ? others.plane()(r, c) : map.data[pixel];
    };
    Probe& probe = probes.emplace_back(value_at, of_others, points[observer], wanted);
    add_counts(before.plane(), {&probe, 1}, -1);
    add_counts(others.plane(), {&probe, 1});
    scored.push_back(observer);
  }
  add_counts(map, std::span(probes));
  for (std::size_t i = 0; i < scored.size(); ++i) {
    scores[scored[i]] = probes[i].scores(1.0 / scored.size());
  }
  return scores;
}

}  // namespace ecogaze
