#include <algorithm>

#include "base/simd.hpp"
#include "model/ellipse.hpp"

namespace ecogaze::ECOGAZE_PATH {

void power_sums(Plane<const double> points, double origin_x, double origin_y, double sums[5][5]) {
  Doubles totals[5][5] = {};
  for (Index first = 0; first < points.rows; first += kDoubleLanes) {
    Doubles u{}, v{};
    for (int lane = 0; lane < kDoubleLanes; ++lane) {
      const bool there = first + lane < points.rows;
      u[lane] = there ? points.data[2 * (first + lane)] - origin_x : 0;
      v[lane] = there ? points.data[2 * (first + lane) + 1] - origin_y : 0;
    }
    const Doubles us[] = {splat(1.), u, u * u, u * u * u, u * u * u * u};
    const Doubles vs[] = {splat(1.), v, v * v, v * v * v, v * v * v * v};
#pragma GCC unroll 5
    for (int i = 0; i <= 4; ++i) {
#pragma GCC unroll 5
      for (int j = 0; i + j <= 4; ++j) totals[i][j] += us[i] * vs[j];
    }
  }
  for (int i = 0; i <= 4; ++i) {
    for (int j = 0; i + j <= 4; ++j) sums[i][j] = sum_of(totals[i][j]);
  }
  sums[0][0] = static_cast<double>(points.rows);
}

}  // namespace ecogaze::ECOGAZE_PATH
