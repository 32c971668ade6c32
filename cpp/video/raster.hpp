// A borrowed view of pixels as decoders and cameras hold them.
#pragma once

#include "base/views.hpp"

namespace ecogaze {

// Channels are interleaved. Rows are `stride` values apart: padded, or even bottom up.
template <typename T>
struct Raster {
  T* data;
  Index rows, columns, channels, stride;

  Index width() const { return columns * channels; }
  T* row(Index r) const { return data + r * stride; }
  operator Raster<const T>() const { return {data, rows, columns, channels, stride}; }
};

// How many of a picture's `full` pixels share one of a chroma plane's `stored`, along one axis.
inline Index subsampling(Index full, Index stored) {
  for (Index step : {1, 2, 4}) {
    if ((full + step - 1) / step == stored) return step;
  }
  throw std::invalid_argument("a plane's size does not fit the picture's");
}

}  // namespace ecogaze
