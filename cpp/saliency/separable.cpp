#include "saliency/separable.hpp"

#include <algorithm>

namespace ecogaze {
namespace {

std::vector<SeparableFilter::Band> bands_of(Plane<const float> matrix, Index outputs_per_band) {
  std::vector<SeparableFilter::Band> bands((matrix.rows + outputs_per_band - 1) / outputs_per_band,
                                           {matrix.columns, 0});
  for (Index output = 0; output < matrix.rows; ++output) {
    auto& band = bands[output / outputs_per_band];
    for (Index input = 0; input < matrix.columns; ++input) {
      if (matrix(output, input) != 0) {
        band = {std::min(band.first, input), std::max(band.end, input + 1)};
      }
    }
  }
  return bands;
}

}  // namespace

SeparableFilter::SeparableFilter(Plane<const float> down_matrix, Plane<const float> across_matrix)
    : input_rows(down_matrix.columns),
      input_columns(across_matrix.columns),
      rows(down_matrix.rows),
      columns(across_matrix.rows),
      padded_columns((columns + kColumnBlock - 1) / kColumnBlock * kColumnBlock),
      down(down_matrix.data, down_matrix.data + down_matrix.size()),
      across(input_columns * padded_columns),
      row_bands(bands_of(down_matrix, 1)),
      column_bands(bands_of(across_matrix, kColumnBlock)) {
  require(down_matrix.size() > 0 && across_matrix.size() > 0, "a filter cannot be empty");
  for (Index output = 0; output < columns; ++output) {
    for (Index input = 0; input < input_columns; ++input) {
      across[input * padded_columns + output] = across_matrix(output, input);
    }
  }
}

void SeparableFilter::apply(Plane<const float> input, Plane<float> output) const {
  require(output.rows == rows, "the filter was made for maps of another size");
  apply(input, output, [](Index, Index, Index) {});
}

void SeparableFilter::apply(Plane<const float> input, Plane<float> band,
                            const Handover& hand_over) const {
  require(input.rows == input_rows && input.columns == input_columns && band.columns == columns,
          "the filter was made for maps of another size");
  ECOGAZE_DISPATCH(filter_separably)(*this, input, band, hand_over);
}

}  // namespace ecogaze
