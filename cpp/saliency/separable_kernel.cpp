#include <algorithm>
#include <memory>

#include "base/simd.hpp"
#include "saliency/separable.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Rows that are summed side by side, to hide the latency of each sum.
constexpr Index kRowBlock = 8;

// Output columns are made in panels, whose rows between the two steps stay in the cache.
constexpr Index kPanelCells = 1 << 16;
constexpr Index kVectorsDown = 4;

// Fills one vector's width of every row of `strip` from the output columns that start at `first`.
void filter_across(const SeparableFilter& filter, Plane<const float> input, Index first,
                   Plane<float> strip) {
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
    for (Index i = 0; i < kRowBlock; ++i) store(strip.row(top + i), sums[i]);
  }
}

template <Index kVectors>
ECOGAZE_INLINE void filter_down(const SeparableFilter& filter, Plane<const float> strip, Index row,
                                float* output, Index room) {
  const float* weights = &filter.down[row * filter.input_rows];
  Floats sums[kVectors] = {};
  for (Index k = filter.row_bands[row].first; k < filter.row_bands[row].end; ++k) {
#pragma GCC unroll 4
    for (Index i = 0; i < kVectors; ++i) sums[i] += load(strip.row(k) + i * kLanes) * weights[k];
  }
  if (kVectors == 1 && room < kLanes) return store_part(output, sums[0], room);
#pragma GCC unroll 4
  for (Index i = 0; i < kVectors; ++i) store(output + i * kLanes, sums[i]);
}

}  // namespace

void filter_separably(const SeparableFilter& filter, Plane<const float> input, Plane<float> band,
                      const SeparableFilter::Handover& hand_over) {
  const Index rows = round_up(input.rows, kRowBlock);
  const Index width = round_up(std::min(band.columns, kPanelCells / rows + 1), 2 * kColumnBlock);
  const std::unique_ptr<Floats[]> vectors(new Floats[rows * width / kLanes]);
  float* panel = reinterpret_cast<float*>(vectors.get());
  for (Index left = 0; left < band.columns; left += width) {
    const Index columns = std::min(width, band.columns - left);
    for (Index c = 0; c < columns; c += kLanes) {
      filter_across(filter, input, left + c, {panel + c, rows, width});
    }
    for (Index r = 0, in_band = 0; r < filter.rows; ++r) {
      float* row = band.row(in_band++) + left;
      Index c = 0;
      for (; c + kVectorsDown * kLanes <= columns; c += kVectorsDown * kLanes) {
        filter_down<kVectorsDown>(filter, {panel + c, rows, width}, r, row + c, columns - c);
      }
      // A partial vector may spill into the next row, if that is still to be written.
      const Index spill = columns == band.columns ? (band.rows - in_band) * columns : 0;
      for (; c < columns; c += kLanes) {
        filter_down<1>(filter, {panel + c, rows, width}, r, row + c, columns - c + spill);
      }
      if (in_band < band.rows && r + 1 < filter.rows) continue;
      hand_over(r + 1 - in_band, left, left + columns);
      in_band = 0;
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
