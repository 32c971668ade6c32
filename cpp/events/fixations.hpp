// The two detectors that go by dispersion. Both take time linear in the number of samples.
#pragma once

#include <optional>
#include <vector>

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

}  // namespace ecogaze
