#include "readers/runs.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace ecogaze::readers {
namespace {

// Most blocks of rows hold no change. Within the others, a known width saves a call for each row.
template <Index kBlock, typename Width>
std::vector<std::int64_t> starts_of(Plane<const std::uint8_t> rows, Width width) {
  const auto differ = [&](Index first, Index count) {
    return std::memcmp(rows.data + first * width, rows.data + (first - 1) * width, count * width);
  };
  std::vector<std::int64_t> starts(rows.rows > 0);
  for (Index first = 1; first < rows.rows; first += kBlock) {
    const Index count = std::min(kBlock, rows.rows - first);
    if (!differ(first, count)) continue;
    std::int64_t found[kBlock], *end = found;
    for (Index row = first; row < first + count; ++row) {
      *end = row;
      end += differ(row, 1) != 0;
    }
    // Room that stays unused is never touched, whereas growing would copy.
    if (2 * std::ssize(starts) > first + kBlock) starts.reserve(rows.rows);
    starts.insert(starts.end(), found, end);
  }
  return starts;
}

template <Index kWidth>
constexpr std::integral_constant<Index, kWidth> kBytes{};

}  // namespace

std::vector<std::int64_t> run_starts(Plane<const std::uint8_t> rows) {
  if (rows.columns == 1) return starts_of<64>(rows, kBytes<1>);
  if (rows.columns == 4) return starts_of<64>(rows, kBytes<4>);
  if (rows.columns == 8) return starts_of<64>(rows, kBytes<8>);
  return starts_of<16>(rows, rows.columns);
}

}  // namespace ecogaze::readers
