#include "saliency/distances.hpp"

#include "base/threads.hpp"

namespace ecogaze {

void summed_distances(Volume<const float> a, Volume<const float> b, std::span<double> sums,
                      int threads) {
  require(a.frames == b.frames && a.rows == 2 && b.rows == 2,
          "both sides must be [cloud, 2, point], with as many clouds");
  constexpr Index kPairsWorthThreads = 10'000;
  parallel_for(a.frames, a.columns * b.columns < kPairsWorthThreads ? 1 : threads,
               [&](Index i) { sums[i] = ECOGAZE_DISPATCH(summed_distance)(a[i], b[i]); });
}

}  // namespace ecogaze
