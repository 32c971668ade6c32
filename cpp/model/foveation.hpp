// The paper's foveation: a picture times exp(-d²/σ²), d being the distance from the gaze.
#pragma once

#include <cstdint>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// In cells of the picture, whose first cell has its centre at (0.5, 0.5).
struct Fovea {
  double x, y, sigma_x, sigma_y;
};

// A row of `pictures` holds `channels` values for each cell. T is float or std::uint8_t.
template <typename T>
void foveate(Volume<const T> pictures, Index channels, const Fovea& fovea, Volume<float> foveated,
             int threads);

// weights[i] = exp(-((i + 0.5 - centre) / sigma)²)
ECOGAZE_DECLARE_KERNEL(void foveal_weights(double centre, double sigma, Index count,
                                           float* weights));
// weighted(r, c) = values(r, c) * across[c] * down[r]
ECOGAZE_DECLARE_KERNEL(template <typename T> void weigh(Plane<const T> values, const float* down,
                                                        const float* across, float* weighted));

}  // namespace ecogaze
