#include "events/multimatch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "events/alignment.hpp"

namespace ecogaze {
namespace {

double length_of(double x, double y) { return std::sqrt(x * x + y * y); }

// A saccade's vector, and the fixation that it leaves.
struct Saccade {
  double dx, dy, x, y, duration;

  double length() const { return length_of(dx, dy); }
  Saccade then(const Saccade& next) const { return {dx + next.dx, dy + next.dy, x, y, duration}; }
};

using Path = std::vector<Saccade>;

// A saccade of no length counts as pointing right.
double angle_between(const Saccade& a, const Saccade& b) {
  const double turn = std::abs(std::atan2(a.dy, a.dx) - std::atan2(b.dy, b.dx));
  return std::min(turn, 2 * std::numbers::pi - turn);
}

template <typename Merges>
Path merge_pairs(const Path& path, Merges merges) {
  Path merged;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool both = i + 1 < path.size() && merges(path[i], path[i + 1]);
    merged.push_back(both ? path[i].then(path[i + 1]) : path[i]);
    i += both;
  }
  return merged;
}

// The treatment of the last saccade and the stopping rule are those of the authors' toolbox, so
// that scores can be compared with published ones.
Path simplify(Path path, double last_duration, const Grouping& limit) {
  const auto is_minor = [&](const Saccade& saccade, double next_duration) {
    return saccade.length() < limit.amplitude &&
           std::min(saccade.duration, next_duration) < limit.duration;
  };
  for (std::size_t previous_count = path.size();;) {
    const Path straight = merge_pairs(path, [&](const Saccade& a, const Saccade& b) {
      return b.duration < limit.duration && a.length() > 0 && b.length() > 0 &&
             angle_between(a, b) < limit.angle;
    });
    bool last_is_merged = false;
    path = merge_pairs(straight, [&](const Saccade& a, const Saccade& b) {
      const bool merges = is_minor(a, b.duration);
      last_is_merged = merges && &b == &straight.back();
      return merges;
    });
    const std::size_t count = path.size();
    if (count > 1 && !last_is_merged && is_minor(path.back(), last_duration)) {
      const Saccade last_two = straight[straight.size() - 2].then(straight.back());
      path.pop_back();
      path.back().dx = last_two.dx, path.back().dy = last_two.dy;
    }
    if (count == previous_count) return path;
    previous_count = count;
  }
}

Path path_of(Plane<const double> fixations, const std::optional<Grouping>& grouping) {
  require(fixations.rows >= 2 && fixations.columns == 3, "expected rows of (x, y, duration)");
  Path path;
  for (Index i = 0; i + 1 < fixations.rows; ++i) {
    const double *from = fixations.row(i), *to = fixations.row(i + 1);
    path.push_back({to[0] - from[0], to[1] - from[1], from[0], from[1], from[2]});
  }
  return grouping ? simplify(std::move(path), fixations(fixations.rows - 1, 2), *grouping) : path;
}

std::vector<double> vectors_of(const Path& path) {
  std::vector<double> vectors;
  for (const Saccade& saccade : path) vectors.insert(vectors.end(), {saccade.dx, saccade.dy});
  return vectors;
}

double median(std::vector<double>& values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

}  // namespace

std::array<double, 5> multimatch(Plane<const double> a, Plane<const double> b,
                                 const std::optional<Grouping>& grouping) {
  const Path first = path_of(a, grouping), second = path_of(b, grouping);
  const auto pairs = align({vectors_of(first).data(), std::ssize(first), 2},
                           {vectors_of(second).data(), std::ssize(second), 2});
  std::vector<double> differences(pairs.size());
  const auto median_of = [&](auto difference) {
    std::ranges::transform(pairs, differences.begin(), [&](const auto& pair) {
      return difference(first[pair.first], second[pair.second]);
    });
    return median(differences);
  };
  return {
      median_of([](auto& p, auto& q) { return length_of(p.dx - q.dx, p.dy - q.dy); }),
      median_of(angle_between),
      median_of([](auto& p, auto& q) { return std::abs(p.length() - q.length()); }),
      median_of([](auto& p, auto& q) { return length_of(p.x - q.x, p.y - q.y); }),
      median_of([](auto& p, auto& q) {
        const double longer = std::max(p.duration, q.duration);
        return longer > 0 ? std::abs(p.duration - q.duration) / longer : 0;
      }),
  };
}

}  // namespace ecogaze
