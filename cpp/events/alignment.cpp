#include "events/alignment.hpp"

#include <algorithm>

namespace ecogaze {
namespace {

void require_points(Plane<const double> points) {
  require(points.rows > 0 && points.columns >= 2, "a scanpath needs at least one (x, y)");
}

}  // namespace

double alignment_cost(Plane<const double> a, Plane<const double> b, Cost cost) {
  require_points(a), require_points(b);
  return ECOGAZE_DISPATCH(sweep_diagonals)(a, b, cost, nullptr);
}

std::vector<std::pair<Index, Index>> align(Plane<const double> a, Plane<const double> b) {
  require_points(a), require_points(b);
  std::vector<std::uint8_t> moves(a.rows * b.rows + kMovePadding);
  ECOGAZE_DISPATCH(sweep_diagonals)(a, b, Cost::sum, moves.data());

  // The move into (i, j) is at offsets[i + j] + i.
  std::vector<Index> offsets(a.rows + b.rows - 1);
  for (Index diagonal = 0, cells = 0; diagonal < std::ssize(offsets); ++diagonal) {
    const Index first = std::max<Index>(0, diagonal - b.rows + 1);
    offsets[diagonal] = cells - first;
    cells += std::min(a.rows, diagonal + 1) - first;
  }
  std::vector<std::pair<Index, Index>> pairs;
  for (Index i = a.rows - 1, j = b.rows - 1; i >= 0 && j >= 0;) {
    pairs.emplace_back(i, j);
    const auto move = moves[offsets[i + j] + i];
    i -= move != kSecondAdvances;
    j -= move != kFirstAdvances;
  }
  return pairs;
}

}  // namespace ecogaze
