#include "readers/runs.hpp"

#include <algorithm>
#include <cstring>

namespace ecogaze::readers {
namespace {

// Looks at kRows at once, and only then closer.
template <Index kRows>
void add_starts(Plane<const std::uint8_t> rows, Index first, Index end,
                std::vector<std::int64_t>& starts) {
  for (; first < end; first += kRows) {
    const Index count = std::min(kRows, end - first);
    if (std::memcmp(rows.row(first), rows.row(first - 1), count * rows.columns) == 0) continue;
    if constexpr (kRows == 1) {
      starts.push_back(first);
    } else {
      add_starts<kRows / 8>(rows, first, first + count, starts);
    }
  }
}

}  // namespace

std::vector<std::int64_t> run_starts(Plane<const std::uint8_t> rows) {
  std::vector<std::int64_t> starts(rows.rows > 0);
  add_starts<512>(rows, 1, rows.rows, starts);
  return starts;
}

}  // namespace ecogaze::readers
