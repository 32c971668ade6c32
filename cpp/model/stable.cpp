#include "model/stable.hpp"

#include <cmath>

#include "base/threads.hpp"

namespace ecogaze {

void sample_stable(const StableLaw& law, std::uint64_t key, std::span<double> values, int threads) {
  require(law.alpha > 0 && law.alpha <= 2, "alpha must be above 0 and at most 2");
  require(law.beta >= -1 && law.beta <= 1, "beta must be from -1 to 1");
  require(law.gamma > 0 && std::isfinite(law.gamma), "gamma must be finite and above 0");
  require(std::isfinite(law.delta), "delta must be finite");
  constexpr Index kBlock = 1 << 14;
  const Index count = std::ssize(values);
  parallel_for((count + kBlock - 1) / kBlock, threads, [&](Index block) {
    const Index first = block * kBlock;
    ECOGAZE_DISPATCH(stable_values)(law, key, first, std::min(kBlock, count - first),
                                    &values[first]);
  });
}

}  // namespace ecogaze
