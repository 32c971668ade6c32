#include <algorithm>
#include <limits>
#include <vector>

#include "base/simd.hpp"
#include "events/alignment.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Cells on one diagonal do not depend on each other. With b reversed, their points are contiguous.
template <Cost kCost, bool kKeepsMoves>
double sweep(Plane<const double> a, Plane<const double> b, std::uint8_t* moves) {
  const Index n = a.rows, m = b.rows, a_room = n + 1 + kDoubleLanes, b_room = m + kDoubleLanes;
  std::vector<double> memory(5 * a_room + 2 * b_room);
  double *a_x = memory.data(), *a_y = a_x + a_room, *b_x = a_y + a_room, *b_y = b_x + b_room;
  for (Index i = 0; i < n; ++i) a_x[i] = a(i, 0), a_y[i] = a(i, 1);
  for (Index j = 0; j < m; ++j) b_x[m - 1 - j] = b(j, 0), b_y[m - 1 - j] = b(j, 1);

  // The costs on the latest three diagonals, indexed by i from -1.
  double *current = b_y + b_room + 1, *previous = current + a_room, *earlier = previous + a_room;
  std::fill_n(current - 1, 3 * a_room, kInfinity);
  earlier[-1] = 0;
  for (Index diagonal = 0; diagonal < n + m - 1; ++diagonal) {
    const Index first = std::max<Index>(0, diagonal - m + 1), end = std::min(n, diagonal + 1);
    for (Index i = first; i < end; i += kDoubleLanes) {
      const Index j = m - 1 - diagonal + i;
      const Doubles x = load(a_x + i) - load(b_x + j), y = load(a_y + i) - load(b_y + j);
      const Doubles both = load(earlier + i - 1);
      const Doubles from_a = load(previous + i - 1), from_b = load(previous + i);
      const Doubles best = min(both, min(from_a, from_b));
      Doubles distance = x * x + y * y;
      if constexpr (kCost == Cost::largest) {
        store(current + i, max(best, distance));
      } else {
        for (int lane = 0; lane < kDoubleLanes; ++lane) distance[lane] = std::sqrt(distance[lane]);
        store(current + i, best + distance);
      }
      if constexpr (kKeepsMoves) {
        const Longs single = from_a == best ? splat<std::int64_t>(kFirstAdvances)
                                            : splat<std::int64_t>(kSecondAdvances);
        const auto bytes = convert<Vector<std::uint8_t, kDoubleLanes>>(
            both == best ? splat<std::int64_t>(kBothAdvance) : single);
        std::memcpy(moves + i - first, &bytes, sizeof bytes);
      }
    }
    if constexpr (kKeepsMoves) moves += end - first;
    current[end] = earlier[-1] = kInfinity;
    std::swap(earlier, previous);
    std::swap(previous, current);
  }
  return kCost == Cost::largest ? std::sqrt(previous[n - 1]) : previous[n - 1];
}

}  // namespace

double sweep_diagonals(Plane<const double> a, Plane<const double> b, Cost cost,
                       std::uint8_t* moves) {
  if (moves) return sweep<Cost::sum, true>(a, b, moves);
  return cost == Cost::sum ? sweep<Cost::sum, false>(a, b, nullptr)
                           : sweep<Cost::largest, false>(a, b, nullptr);
}

}  // namespace ecogaze::ECOGAZE_PATH
