#include <algorithm>

#include "base/denormals.hpp"
#include "maps/lanes.hpp"
#include "maps/summary.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr Index kParts = 2, kRunSteps = 32;

// Short runs are summed as `Sum`s, and then in float64. Each lane of a run is measured from its
// first value, and the whole from the map's first, so that a large offset costs no digits.
template <typename Sum, typename T>
Summary summed_in(std::span<const T> values) {
  using Sums = Vector<Sum>;
  constexpr Index kWidth = kVectorBytes / sizeof(Sum), kStep = kParts * kWidth;
  const auto at = [](const T* from) __attribute__((always_inline)) {
    if constexpr (std::is_same_v<Sum, T>)
      return load(from);
    else
      return load_doubles(from);
  };
  const T origin = values[0];
  Sums low[kParts], high[kParts];
  std::fill_n(low, kParts, splat<Sum>(origin)), std::fill_n(high, kParts, splat<Sum>(origin));
  Doubles total{}, total_squares{};
  // `later` is fetched meanwhile.
  const auto add_run = [&](const T* run, Index steps,
                           const T* later) __attribute__((always_inline)) {
    const Sums first = at(run);
    Sums sums[kParts] = {}, squares[kParts] = {};
    for (Index step = 0; step < steps; ++step) {
#pragma GCC unroll 2
      for (Index k = 0; k < kParts; ++k) {
        const Sums seen = at(run + step * kStep + k * kWidth), offsets = seen - first;
        __builtin_prefetch(later + step * kStep + k * kWidth);
        low[k] = min(low[k], seen), high[k] = max(high[k], seen);
        sums[k] += offsets, squares[k] += offsets * offsets;
      }
    }
    Sum sum[kWidth], square[kWidth];
    store(sum, sums[0] + sums[1]);
    store(square, squares[0] + squares[1]);
    for (Index lane = 0; lane < kWidth; lane += kDoubleLanes) {
      const Doubles shift = load_doubles(run + lane) - double{origin};
      const Doubles own = load_doubles(sum + lane), whole = own + shift * double(steps * kParts);
      total += whole, total_squares += load_doubles(square + lane) + shift * (own + whole);
    }
  };
  const auto add_few = [&](std::span<const T> few) __attribute__((always_inline)) {
    T padded[kStep];
    std::fill(std::ranges::copy(few, padded).out, padded + kStep, origin);
    add_run(padded, 1, padded);
  };
  Index done = 0;
  while (const Index steps = std::min(kRunSteps, (std::ssize(values) - done) / kStep)) {
    const Index next = std::min(done + steps * kStep, std::ssize(values) - steps * kStep);
    add_run(&values[done], steps, &values[next]), done += steps * kStep;
  }
  add_few(values.subspan(done));
  const double count = static_cast<double>(values.size()), sum = sum_of(total);
  return {count, min_of(min(low[0], low[1])), max_of(max(high[0], high[1])), origin + sum / count,
          sum_of(total_squares) - sum * sum / count};
}

}  // namespace

template <typename T>
Summary summarise_map(std::span<const T> values) {
  if constexpr (std::is_same_v<T, float>) {
    const FlushDenormals flushing;
    const Summary quick = summed_in<float>(values);
    // Beyond these, float32 cannot hold the squares.
    const double peak = std::max(-quick.low, quick.high);
    if (peak > 0x1p-30 && peak < 0x1p50) return quick;
  }
  return summed_in<double>(values);
}

template Summary summarise_map(std::span<const float>);
template Summary summarise_map(std::span<const double>);

}  // namespace ecogaze::ECOGAZE_PATH
