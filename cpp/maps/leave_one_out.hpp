// How well the density of all other observers predicts each one.
#pragma once

#include "maps/others.hpp"
#include "maps/point_scores.hpp"

namespace ecogaze {

// For each observer: the map of the others' `samples`, scored at that observer's `points`. An
// observer without samples, or without others, has no scores. In the likelihood, a uniform map
// counts as one more observer, or else the map's zeros would decide it.
// With `halves`, all observers have samples, and there are two or more.
std::vector<PointScores> leave_one_out(const Gaussian& gaussian, std::span<const Pixels> samples,
                                       std::span<const Pixels> points, const WantedAucs& wanted,
                                       Halves* halves = nullptr);

}  // namespace ecogaze
