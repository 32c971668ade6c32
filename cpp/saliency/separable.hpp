// Resampling and blurring, both as down @ plane @ across.T with mostly empty matrices.
#pragma once

#include <functional>
#include <vector>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// A whole number of vectors on every path.
inline constexpr Index kColumnBlock = 16;

struct SeparableFilter {
  // Each matrix is [output cell, input cell].
  SeparableFilter(Plane<const float> down_matrix, Plane<const float> across_matrix);

  void apply(Plane<const float> input, Plane<float> output) const;

  // Told of the output's rows from `top` and of its columns from `left` up to `right`. `left` is a
  // multiple of two blocks.
  using Handover = std::function<void(Index top, Index left, Index right)>;
  // Makes the output a few rows at a time in `band`, which is as wide, and stays in the cache.
  void apply(Plane<const float> input, Plane<float> band, const Handover& hand_over) const;

  struct Band {
    Index first, end;
  };

  Index input_rows, input_columns, rows, columns, padded_columns;
  std::vector<float> down;    // [row, input row]
  std::vector<float> across;  // [input column, padded column]
  // The inputs with any weight, for each row and for each block of columns.
  std::vector<Band> row_bands, column_bands;
};

ECOGAZE_DECLARE_KERNEL(void filter_separably(const SeparableFilter& filter,
                                             Plane<const float> input, Plane<float> band,
                                             const SeparableFilter::Handover& hand_over));

}  // namespace ecogaze
