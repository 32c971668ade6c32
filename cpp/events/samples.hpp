// What every detector works on: samples that were all seen, cut into stretches of rising time.
#pragma once

#include <cstdint>
#include <span>

#include "base/views.hpp"

namespace ecogaze {

// Stretch i is the rows from edges[i] up to edges[i + 1].
struct Samples {
  const double *time, *x, *y;
  std::span<const std::int64_t> edges;

  Samples(std::span<const double> times, std::span<const double> xs, std::span<const double> ys,
          std::span<const std::int64_t> stretch_edges)
      : time(times.data()), x(xs.data()), y(ys.data()), edges(stretch_edges) {
    require(xs.size() == times.size() && ys.size() == times.size(), "columns differ in length");
    require(!edges.empty() && edges.front() == 0 && edges.back() == std::ssize(times),
            "stretches must cover all samples");
    for (Index i = 0; i < stretches(); ++i) require(edges[i] < edges[i + 1], "a stretch is empty");
  }

  Index stretches() const { return std::ssize(edges) - 1; }
};

}  // namespace ecogaze
