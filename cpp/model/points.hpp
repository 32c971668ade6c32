// Interest points: each observer's sparse sample of a landscape's patches.
#pragma once

#include <cstdint>

#include "base/views.hpp"
#include "model/random.hpp"

namespace ecogaze {

// Rows are observers, with each patch's points together and the most salient first. Unused places
// hold position (0, 0), saliency 0 and kNoPoint.
struct Points {
  Volume<double> position;  // [observer, point, (x, y)], in pixels
  Plane<float> saliency;
  Plane<std::int32_t> patch;  // 0 for all points of a map without patches, unless it is flat
};
inline constexpr std::int32_t kOnFlatMap = -1, kNoPoint = -2;

// `maps` and their `patches` hold one entry for each observer, or one for all. A row of `points`
// has room for `wanted` and one more for each patch, as each patch's share is rounded up. A
// patch's Gaussian has `spread` times its ellipse's semi-axes as standard deviations.
void sample_points(Volume<const float> maps, Volume<const double> patches, double width_px,
                   double height_px, Index wanted, double spread, const Draws& draws,
                   const Points& points, int threads);

}  // namespace ecogaze
