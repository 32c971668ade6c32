// All that the human ceiling needs of one frame, from one drawing of each observer.
#pragma once

#include "maps/point_scores.hpp"

namespace ecogaze {

struct Ceiling {
  TiledMap everyone, first_half, second_half;
  // Of the others' map and of everyone's, at each observer's points: the means over the observers
  // who have a score when left out. The likelihood is a gain over the baseline's, if any.
  PointScores left_out, included;
  // Of the first half against the second. For KL, a uniform map counts as one more observer, or
  // else the zeros would decide it.
  Agreement halves;
  double divergence;  // the mean KL of everyone against each half
};

// There are two or more observers, and each has samples. The first half is the larger. Only
// everyone's map is `rounded`, and the maps may have any sum.
Ceiling ceiling(const Gaussian& gaussian, std::span<const Pixels> samples,
                std::span<const Pixels> points, const TiledMap* baseline, bool rounded,
                const WantedAucs& wanted, bool with_kl);

}  // namespace ecogaze
