#include <algorithm>
#include <memory>

#include "base/simd.hpp"
#include "saliency/separable.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Rows that are summed side by side, to hide the latency of each sum.
constexpr Index kRowBlock = 8;

// Fills one vector's width of every row of `strip` from the output columns that start at `first`.
void filter_across(const SeparableFilter& filter, Plane<const float> input, Index first,
                   float* strip) {
  const auto band = filter.column_bands[first / kColumnBlock];
  for (Index top = 0; top < input.rows; top += kRowBlock) {
    const float* rows[kRowBlock];
    for (Index i = 0; i < kRowBlock; ++i) rows[i] = input.row(std::min(top + i, input.rows - 1));
    Floats sums[kRowBlock] = {};
    for (Index c = band.first; c < band.end; ++c) {
      const Floats weights = load(&filter.across[c * filter.padded_columns + first]);
#pragma GCC unroll 8
      for (Index i = 0; i < kRowBlock; ++i) sums[i] += weights * rows[i][c];
    }
#pragma GCC unroll 8
    for (Index i = 0; i < kRowBlock; ++i) store(strip + (top + i) * kLanes, sums[i]);
  }
}

}  // namespace

void filter_separably(const SeparableFilter& filter, Plane<const float> input,
                      Plane<float> output) {
  const std::unique_ptr<float[]> strip(new float[round_up(input.rows, kRowBlock) * kLanes]);
  // Right to left, so that a partial vector may spill into cells that are written later.
  for (Index first = round_up(output.columns) - kLanes; first >= 0; first -= kLanes) {
    filter_across(filter, input, first, strip.get());
    for (Index r = 0; r < output.rows; ++r) {
      const float* weights = &filter.down[r * input.rows];
      Floats sum{};
      for (Index k = filter.row_bands[r].first; k < filter.row_bands[r].end; ++k) {
        sum += load(&strip[k * kLanes]) * weights[k];
      }
      const Index room = output.size() - (r * output.columns + first);
      if (room >= kLanes) {
        store(output.row(r) + first, sum);
      } else {
        store_part(output.row(r) + first, sum, room);
      }
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
