#include "events/series.hpp"

namespace ecogaze {

std::pair<Rows, Rows> rows_around(std::span<const double> times, double half,
                                  std::span<const std::int64_t> groups) {
  require(times.size() == groups.size(), "columns differ in length");
  const Index count = std::ssize(times);
  Rows firsts(count), lasts(count);
  for (Index i = 0, first = 0, last = 0; i < count; ++i) {
    if (i > 0 && groups[i] != groups[i - 1]) first = last = i;
    while (first < i && times[first] < times[i] - half) ++first;
    while (last + 1 < count && groups[last + 1] == groups[i] && times[last + 1] < times[i] + half) {
      ++last;
    }
    firsts[i] = first, lasts[i] = last;
  }
  return {std::move(firsts), std::move(lasts)};
}

}  // namespace ecogaze
