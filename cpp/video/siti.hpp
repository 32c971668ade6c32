// Spatial and temporal information of luma, as ITU-T P.910 first defined them.
#pragma once

#include <cstdint>

#include "base/dispatch.hpp"
#include "video/raster.hpp"

namespace ecogaze {

// The standard deviation of the Sobel magnitude, less a border of one pixel; NaN if that is all.
template <typename T>
double spatial_information(Raster<const T> luma, int threads);

// The standard deviation of the difference between two pictures.
template <typename T>
double temporal_information(Raster<const T> luma, Raster<const T> previous);

// Some values' mean, and the sum of their squared distances from it.
struct Scatter {
  double mean, squares;
};

// Fills `scatters[r]` for each row r from `first` up to `end`.
ECOGAZE_DECLARE_KERNEL(template <typename T> void sobel_scatters(Raster<const T> luma, Index first,
                                                                 Index end, Scatter* scatters));
ECOGAZE_DECLARE_KERNEL(template <typename T>
                       Scatter difference_scatter(const T* now, const T* before, Index count));

}  // namespace ecogaze
