// The runs of samples inside an area.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ecogaze {

// Returns three numbers for each stay: its start, its end, and the sum of its samples' spans.
// The samples were all seen, so lost gaze between two of them ends no stay.
std::vector<double> find_stays(std::span<const double> time, std::span<const double> span,
                               std::span<const bool> inside);

// Returns for each step the sum of the spans inside. Step i is the samples from edges[i] up to
// edges[i + 1].
std::vector<double> sum_steps(std::span<const double> span, std::span<const bool> inside,
                              std::span<const std::int64_t> edges);

}  // namespace ecogaze
