// How well the density of all other observers predicts each one.
#pragma once

#include "maps/point_scores.hpp"

namespace ecogaze {

struct LeftOut {
  Agreement with_map{kNoScore, kNoScore, kNoScore};
  PointScores at_points;
};

// For each observer: the others' map, scored against the map of that observer's `samples` and at
// that observer's `points`. An observer without samples, or without others, has no scores.
std::vector<LeftOut> leave_one_out(const Gaussian& gaussian, std::span<const Pixels> samples,
                                   std::span<const Pixels> points, const WantedAucs& wanted);

}  // namespace ecogaze
