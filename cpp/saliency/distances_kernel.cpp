#include <algorithm>

#include "base/simd.hpp"
#include "saliency/distances.hpp"

namespace ecogaze::ECOGAZE_PATH {

double summed_distance(Plane<const float> a, Plane<const float> b) {
  double total = 0;
  for (Index first = 0; first < b.columns; first += kLanes) {
    const Index count = std::min<Index>(kLanes, b.columns - first);
    const Floats x = load_part(b.row(0) + first, count, NAN);
    const Floats y = load_part(b.row(1) + first, count, NAN);
    Floats sums{};
    for (Index i = 0; i < a.columns; ++i) {
      const Floats dx = x - a(0, i), dy = y - a(1, i);
      const Floats squared = dx * dx + dy * dy;
      sums += sqrt(squared > 0 ? squared : Floats{});  // NaN is not above 0
    }
    total += sum_of(sums);
  }
  return total;
}

}  // namespace ecogaze::ECOGAZE_PATH
