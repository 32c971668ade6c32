// Area averages of a picture's planes on another grid, mixed into grey or RGB.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/dispatch.hpp"
#include "video/raster.hpp"

namespace ecogaze {

// The pixels under one cell along one axis. Weights are whole numbers that sum to the picture's
// side, so a flat picture comes out exactly flat. `last_weight` is 0 if `last` is `first`.
struct Cover {
  Index first, last;
  std::uint32_t first_weight, inner_weight, last_weight;
};

template <typename T>
struct CoveredPlane {
  Raster<const T> pixels;
  std::vector<Cover> down, across;
  Index first_input;            // its first column of the mix
  std::vector<Index> channels;  // in the order of adding up
};

// The first plane sets the picture's size; the others may be subsampled. `mix` has a row for each
// channel of `shrunk` [row, column, channel]: a factor for each channel of each plane, then an
// offset. Results are clipped to 0-255.
template <typename T>
void shrink(std::span<const Raster<const T>> planes, Plane<const float> mix, Volume<float> shrunk);

ECOGAZE_DECLARE_KERNEL(template <typename T>
                       void shrink_covered(std::span<const CoveredPlane<T>> planes,
                                           Plane<const float> mix, Volume<float> shrunk));

}  // namespace ecogaze
