#include "base/simd.hpp"
#include "events/fixations.hpp"

namespace ecogaze::ECOGAZE_PATH {

Sums sum_while_near(const Samples& samples, Index first, Index end, Point centre, double radius) {
  Doubles sum_x{}, sum_y{};
  Index i = first;
  for (; i + kDoubleLanes <= end; i += kDoubleLanes) {
    const Doubles x = load(samples.x + i) - centre.x, y = load(samples.y + i) - centre.y;
    if (any((Ints)(x * x + y * y > radius * radius))) break;
    sum_x += x, sum_y += y;
  }
  return {i - first, sum_of(sum_x), sum_of(sum_y)};
}

Index bound_while_compact(const Samples& samples, Index first, Index end, Bounds older,
                          Bounds& newer, double dispersion) {
  constexpr Index kBlock = 32;
  Index i = first;
  for (; i + kBlock <= end; i += kBlock) {
    Doubles left = load(samples.x + i), right = left, top = load(samples.y + i), bottom = top;
    for (Index k = kDoubleLanes; k < kBlock; k += kDoubleLanes) {
      const Doubles x = load(samples.x + i + k), y = load(samples.y + i + k);
      left = min(left, x), right = max(right, x), top = min(top, y), bottom = max(bottom, y);
    }
    const Bounds grown = newer.with({min_of(left), max_of(right), min_of(top), max_of(bottom)});
    if (!(grown.with(older).dispersion() <= dispersion)) break;
    newer = grown;
  }
  return i - first;
}

}  // namespace ecogaze::ECOGAZE_PATH
