#include "events/fixations.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/threads.hpp"
#include "events/speeds.hpp"

namespace ecogaze {
namespace {

// A detector looks at this many samples one by one before it tries whole vectors again.
constexpr Index kSingly = 16;
// Keeps rounding from letting in a sample that the exact rule would not.
constexpr double kSafely = 1 - 1e-6;

double squared_length(double x, double y) { return x * x + y * y; }

// Calls detect(begin, end, found) on each stretch, and joins what was found in order.
template <typename Detect>
std::vector<Fixation> in_each_stretch(const Samples& samples, int threads, Detect detect) {
  std::vector<std::vector<Fixation>> found(samples.stretches());
  parallel_for(samples.stretches(), threads,
               [&](Index i) { detect(samples.edges[i], samples.edges[i + 1], found[i]); });
  std::vector<Fixation> all;
  for (const auto& some : found) all.insert(all.end(), some.begin(), some.end());
  return all;
}

// EyeMMV's first step: the samples from `first` on that stay within `radius` of their mean.
Fixation grow_cluster(const Samples& samples, Index first, Index end, double radius) {
  const double origin_x = samples.x[first], origin_y = samples.y[first];
  double sum_x = 0, sum_y = 0, count = 1;
  Index next = first + 1;
  for (Index singly = 0; next < end; ++next) {
    if (++singly % kSingly == 0) {
      // Samples within half the radius of the mean cannot move it further than that.
      const Point mean{origin_x + sum_x / count, origin_y + sum_y / count};
      const Sums near =
          ECOGAZE_DISPATCH(sum_while_near)(samples, next, end - 1, mean, kSafely * radius / 2);
      const auto taken = static_cast<double>(near.count);
      sum_x += near.x + taken * (mean.x - origin_x), sum_y += near.y + taken * (mean.y - origin_y);
      count += taken, next += near.count;
    }
    // The distance from the mean that includes this sample, times their number: no division.
    const double x = samples.x[next] - origin_x, y = samples.y[next] - origin_y;
    const double reach = radius * (count + 1);
    if (!(squared_length(count * x - sum_x, count * y - sum_y) <= reach * reach)) break;
    sum_x += x, sum_y += y, count += 1;
  }
  return {first, next - 1, next - first, origin_x + sum_x / count, origin_y + sum_y / count};
}

double variance(const Samples& samples, const Fixation& cluster) {
  double sum = 0;
  for (Index i = cluster.first; i <= cluster.last; ++i) {
    sum += squared_length(samples.x[i] - cluster.x, samples.y[i] - cluster.y);
  }
  return sum / static_cast<double>(std::max<Index>(cluster.samples - 1, 1));
}

// EyeMMV's second step: the cluster without its samples that are far from its mean.
std::optional<Fixation> trim(const Samples& samples, const Fixation& cluster,
                             double squared_radius) {
  Fixation kept{};
  for (Index i = cluster.first, singly = 0; i <= cluster.last; ++i) {
    if (kept.samples > 0 && singly++ % kSingly == 0) {
      const Sums near = ECOGAZE_DISPATCH(sum_while_near)(
          samples, i, cluster.last, {cluster.x, cluster.y}, kSafely * std::sqrt(squared_radius));
      kept.samples += near.count, kept.x += near.x, kept.y += near.y, i += near.count;
      if (near.count > 0) kept.last = i - 1;
    }
    const double x = samples.x[i] - cluster.x, y = samples.y[i] - cluster.y;
    if (squared_length(x, y) > squared_radius) continue;
    if (kept.samples++ == 0) kept.first = i;
    kept.last = i, kept.x += x, kept.y += y;
  }
  if (kept.samples == 0) return std::nullopt;
  kept.x = cluster.x + kept.x / static_cast<double>(kept.samples);
  kept.y = cluster.y + kept.y / static_cast<double>(kept.samples);
  return kept;
}

Fixation centroid(const Samples& samples, Index first, Index end) {
  auto [summed, x, y] =
      ECOGAZE_DISPATCH(sum_while_near)(samples, first, end, {}, Bounds::kInfinity);
  for (Index i = first + summed; i < end; ++i) x += samples.x[i], y += samples.y[i];
  const auto count = static_cast<double>(end - first);
  return {first, end - 1, end - first, x / count, y / count};
}

}  // namespace

std::vector<Fixation> eyemmv(const Samples& samples, double radius,
                             std::optional<double> trim_radius, double min_duration, int threads) {
  const auto lasts = [&](const Fixation& fixation) {
    return samples.time[fixation.last] - samples.time[fixation.first] >= min_duration;
  };
  return in_each_stretch(samples, threads, [&](Index first, Index end, auto& found) {
    while (first < end) {
      const Fixation cluster = grow_cluster(samples, first, end, radius);
      first = cluster.last + 1;
      if (!lasts(cluster)) continue;
      const auto kept =
          trim(samples, cluster,
               trim_radius ? *trim_radius * *trim_radius : 9 * variance(samples, cluster));
      if (kept && lasts(*kept)) found.push_back(*kept);
    }
  });
}

// The window slides in constant time as a queue made of two stacks: `newer` bounds its latest
// samples, and `older` holds a box for each earlier sample, bounding it and those up to `newer`.
std::vector<Fixation> idt(const Samples& samples, double dispersion, double min_duration,
                          int threads) {
  require(dispersion >= 0, "the dispersion must not be negative");
  return in_each_stretch(samples, threads, [&](Index first, Index end, auto& found) {
    std::vector<Bounds> older;
    Bounds newer;
    const auto oldest = [&] { return older.empty() ? Bounds{} : older.back(); };
    for (Index next = first, singly = 0; next <= end; ++next) {
      if (++singly == kSingly) {
        Bounds grown = newer;  // so that `newer` can stay in registers
        next +=
            ECOGAZE_DISPATCH(bound_while_compact)(samples, next, end, oldest(), grown, dispersion);
        newer = grown;
      }
      if (next < end) {
        newer = newer.with(samples.x[next], samples.y[next]);
        if (newer.with(oldest()).dispersion() <= dispersion) continue;
      }
      singly = 0;
      if (next > first && samples.time[next - 1] - samples.time[first] >= min_duration) {
        found.push_back(centroid(samples, first, next));
        first = next;
        older.clear();
      }
      if (next == end) break;
      for (; !older.empty() && newer.with(older.back()).dispersion() > dispersion; ++first) {
        older.pop_back();
      }
      if (!older.empty()) continue;
      Bounds box;
      for (Index i = next; i >= first; --i) {
        box = box.with(samples.x[i], samples.y[i]);
        if (box.dispersion() > dispersion) break;
        older.push_back(box);
      }
      first = next + 1 - std::ssize(older);
      newer = {};
    }
  });
}

std::vector<Fixation> ivt(const Samples& samples, double speed, double window, double tolerance,
                          double min_duration, int threads) {
  const auto is_slow = [=](double own) { return own < speed; };
  return in_each_stretch(samples, threads, [&](Index begin, Index end, auto& found) {
    const std::unique_ptr<double[]> speeds(new double[end - begin]);
    double *const start = speeds.get(), *const stop = start + (end - begin);
    ECOGAZE_DISPATCH(measure_stretch<double>)(samples, begin, end, window / 2, tolerance, start);
    for (double* at = start; (at = std::find_if(at, stop, is_slow)) != stop;) {
      const Index first = begin + (at - start);
      at = std::find_if_not(at, stop, is_slow);
      const Index next = begin + (at - start);
      if (samples.time[next - 1] - samples.time[first] >= min_duration) {
        found.push_back(centroid(samples, first, next));
      }
    }
  });
}

}  // namespace ecogaze
