// Blur that grows with the distance from the nearest gaze point.
//
// Each pixel mixes the two levels of a binomial pyramid whose blur brackets its own, in the
// proportion that gives an edge its width (after Geisler and Perry, 1998).
#pragma once

#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "video/raster.hpp"

namespace ecogaze {

// At a distance d from the nearest of `points` (rows of x, y), sigma = growth * (d - radius).
// Distances are in pixel heights. A point that is not finite is passed over.
struct Acuity {
  Plane<const double> points;
  double radius, growth, pixel_aspect;
};

// Blurs in place. Lengths are in pixels of the first plane; the others may be subsampled.
template <typename T>
void foveal_blur(std::span<const Raster<T>> planes, const Acuity& acuity, int threads);

// `subsampled` pixels of the picture lie along each side of one of the plane's.
ECOGAZE_DECLARE_KERNEL(template <typename T> void blur_plane(Raster<T> plane, Index subsampled,
                                                             const Acuity& acuity, int threads));

}  // namespace ecogaze
