#include "events/series.hpp"

#include <algorithm>

namespace ecogaze {

Rows spans_holding(std::span<const double> edges, std::span<const double> times) {
  Rows spans(times.size());
  // Samples mostly fall in the span of the one before.
  double from = 0, until = 0;
  Index span = -1;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!(times[i] >= from && times[i] < until)) {
      const auto after = std::ranges::upper_bound(edges, times[i]);
      const bool is_within = after != edges.begin() && after != edges.end();
      span = is_within ? after - edges.begin() - 1 : -1;
      from = is_within ? after[-1] : 0, until = is_within ? *after : 0;
    }
    spans[i] = span;
  }
  return spans;
}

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
