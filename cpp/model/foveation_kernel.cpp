#include <algorithm>

#include "base/simd.hpp"
#include "model/foveation.hpp"

namespace ecogaze::ECOGAZE_PATH {

void foveal_weights(double centre, double sigma, Index count, float* weights) {
  // Further out a weight is an exact zero, so that no product of two is a slow denormal.
  constexpr float kFarthestSquared = 36;
  for (Index first = 0; first < count; first += kLanes) {
    Floats distance;
    for (int lane = 0; lane < kLanes; ++lane) distance[lane] = static_cast<float>(lane);
    distance = (distance + static_cast<float>(first + 0.5 - centre)) / static_cast<float>(sigma);
    const Floats squared = distance * distance;
    store_part(weights + first, squared < kFarthestSquared ? exp(-squared) : Floats{},
               std::min<Index>(kLanes, count - first));
  }
}

template <typename T>
void weigh(Plane<const T> values, const float* down, const float* across, float* weighted) {
  for (Index r = 0; r < values.rows; ++r, weighted += values.columns) {
    const T* row = values.row(r);
    const float scale = down[r];
    for (Index c = 0; c < values.columns; ++c) weighted[c] = row[c] * across[c] * scale;
  }
}

template void weigh(Plane<const float>, const float*, const float*, float*);
template void weigh(Plane<const std::uint8_t>, const float*, const float*, float*);

}  // namespace ecogaze::ECOGAZE_PATH
