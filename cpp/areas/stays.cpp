#include "areas/stays.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/views.hpp"

namespace ecogaze {
namespace {

// Calls visit(first, end) for each run of set flags.
template <typename Visit>
void for_each_run(std::span<const bool> flags, Visit&& visit) {
  const Index count = std::ssize(flags);
  const auto next = [&](Index from, bool wanted) {
    const void* found = from < count ? std::memchr(&flags[from], wanted, count - from) : nullptr;
    return found ? static_cast<const bool*>(found) - flags.data() : count;
  };
  for (Index first = next(0, true), end; first < count; first = next(end, true)) {
    end = next(first, false);
    visit(first, end);
  }
}

}  // namespace

std::vector<double> find_stays(std::span<const double> time, std::span<const double> span,
                               std::span<const bool> inside) {
  require(span.size() == time.size() && inside.size() == time.size(), "columns differ in length");
  std::vector<double> stays;
  for_each_run(inside, [&](Index first, Index end) {
    const double seen = std::reduce(span.begin() + first, span.begin() + end);
    stays.insert(stays.end(), {time[first], time[end - 1] + span[end - 1], seen});
  });
  return stays;
}

std::vector<double> sum_steps(std::span<const double> span, std::span<const bool> inside,
                              std::span<const std::int64_t> edges) {
  require(inside.size() == span.size(), "columns differ in length");
  require(!edges.empty() && std::ranges::is_sorted(edges) && edges.front() >= 0 &&
              edges.back() <= std::ssize(span),
          "the steps must lie among the samples, in order");
  std::vector<double> sums(edges.size() - 1);
  for (std::size_t step = 0; step < sums.size(); ++step) {
    const auto own = span.begin() + edges[step];
    for_each_run(
        inside.subspan(edges[step], edges[step + 1] - edges[step]),
        [&](Index first, Index end) { sums[step] += std::reduce(own + first, own + end); });
  }
  return sums;
}

}  // namespace ecogaze
