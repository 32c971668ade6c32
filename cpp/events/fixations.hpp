// The fixation detectors. Each takes time linear in the number of samples.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "base/dispatch.hpp"
#include "events/samples.hpp"

namespace ecogaze {

struct Fixation {
  std::int64_t first, last;  // rows
  std::int64_t samples;      // fewer than the rows between, where some were trimmed
  double x, y;
};

// Without `trim_radius`, each cluster is trimmed at three of its standard deviations.
std::vector<Fixation> eyemmv(const Samples& samples, double radius,
                             std::optional<double> trim_radius, double min_duration, int threads);

// `dispersion` limits a fixation's width plus height.
std::vector<Fixation> idt(const Samples& samples, double dispersion, double min_duration,
                          int threads);

// Runs of samples slower than `speed`; `window` and `tolerance` are as for `measure_speeds`.
std::vector<Fixation> ivt(const Samples& samples, double speed, double window, double tolerance,
                          double min_duration, int threads);

struct Point {
  double x, y;
};

// Of so many samples' offsets from a point.
struct Sums {
  Index count;
  double x, y;
};

struct Bounds {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double left = kInfinity, right = -kInfinity, top = kInfinity, bottom = -kInfinity;

  Bounds with(const Bounds& other) const {
    return {std::min(left, other.left), std::max(right, other.right), std::min(top, other.top),
            std::max(bottom, other.bottom)};
  }
  Bounds with(double x, double y) const { return with({x, x, y, y}); }
  double dispersion() const { return (right - left) + (bottom - top); }
};

// Most samples lie well inside their fixation. These take in whole vectors of such from `first` on,
// and leave the rest to the detectors' exact rules. The second returns how many it took.
ECOGAZE_DECLARE_KERNEL(Sums sum_while_near(const Samples& samples, Index first, Index end,
                                           Point centre, double radius));
ECOGAZE_DECLARE_KERNEL(Index bound_while_compact(const Samples& samples, Index first, Index end,
                                                 Bounds older, Bounds& newer, double dispersion));

}  // namespace ecogaze
