#include <algorithm>

#include "base/denormals.hpp"
#include "base/simd.hpp"
#include "model/summary.hpp"

namespace ecogaze::ECOGAZE_PATH {

ValueSummary summarise(const float* values, Index count) {
  const FlushDenormals flush;
  // Sums are taken from the first value, as maps often vary little on a high floor.
  const float origin = values[0];
  Floats lowest = splat(origin), highest = lowest, sum{}, squares{};
  const auto add = [&](Floats next) {
    lowest = min(lowest, next);
    highest = max(highest, next);
    sum += next - origin;
    squares += (next - origin) * (next - origin);
  };
  Index at = 0;
  for (; at + kLanes <= count; at += kLanes) add(load(values + at));
  add(load_part(values + at, count - at, origin));
  const float shift = sum_of(sum) / count, variance = sum_of(squares) / count - shift * shift;
  return {min_of(lowest), max_of(highest), origin + shift, std::sqrt(std::max(variance, 0.f))};
}

}  // namespace ecogaze::ECOGAZE_PATH
