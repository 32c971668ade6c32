#include "model/patches.hpp"

namespace ecogaze::ECOGAZE_PATH {

void mark_above(const float* values, Index count, float threshold, std::uint8_t* mask) {
  for (Index i = 0; i < count; ++i) mask[i] = values[i] > threshold;
}

}  // namespace ecogaze::ECOGAZE_PATH
