// Summed distances between clouds of points, the costly part of the energy distance.
#pragma once

#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// `a` and `b` are [cloud, axis, point] with NaN for absent points. sums[i] adds up the distances
// from every point of a[i] to every point of b[i].
void summed_distances(Volume<const float> a, Volume<const float> b, std::span<double> sums,
                      int threads);

ECOGAZE_DECLARE_KERNEL(double summed_distance(Plane<const float> a, Plane<const float> b));

}  // namespace ecogaze
