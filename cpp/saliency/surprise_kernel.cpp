#include <algorithm>

#include "base/simd.hpp"
#include "saliency/surprise.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr float kSpatialWeight = 1 / 20.f;
// In nats. Less is rounding error, and the product over the time scales must not underflow.
constexpr float kLeastSurprise = 1e-7f;

// KL(posterior, prior) between Gamma distributions whose rate has settled at 1 / (1 - forgetting).
// Stirling's series for ln Γ leaves one logarithm, and is good to 1e-3 for the shapes met here.
ECOGAZE_INLINE Floats divergence(Floats belief, Floats datum, float forgetting) {
  const Floats prior = belief * (1 / (1 - forgetting)), posterior = prior + (datum - belief);
  const Floats ratio = prior / posterior, excess = ratio - 1.f, logarithm = log(ratio);
  return posterior * (ratio * logarithm - excess) + 0.5f * (excess - logarithm) +
         excess * excess / (12.f * prior);
}

}  // namespace

void surprise(const float* rates, const float* nearby, float forgetting, float kept,
              Plane<float> beliefs, float* surprises) {
  const float root = 1.f / static_cast<float>(3 * beliefs.rows);
  for (Index first = 0; first < beliefs.columns; first += kLanes) {
    const Index count = std::min<Index>(kLanes, beliefs.columns - first);
    const auto read = [&](const float* from) {
      return count == kLanes ? load(from + first) : load_part(from + first, count, 1.f);
    };
    const auto write = [&](float* to, Floats values) {
      count == kLanes ? store(to + first, values) : store_part(to + first, values, count);
    };
    Floats datum = read(rates), product = splat(1.f), largest{};
    const Floats spatial = kSpatialWeight * divergence(read(nearby), datum, forgetting);
    for (Index scale = 0; scale < beliefs.rows; ++scale) {
      const Floats belief = read(beliefs.row(scale));
      const Floats both = divergence(belief, datum, forgetting) + spatial;
      product *= max(both, splat(kLeastSurprise));
      largest = max(largest, both);
      datum += kept * (belief - datum);
      write(beliefs.row(scale), datum);
    }
    write(surprises, largest > kLeastSurprise ? exp(root * log(product)) : Floats{});
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
