// The layers of a convolutional network. Volumes are [row, column, channel], and the cells at
// their edges are repeated as far as a window reaches.
#pragma once

#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

struct Convolution {
  // [window row, window column and input channel, output channel]; the window is square and odd.
  Volume<const float> weights;
  std::span<const float> bias;
  Index stride;
  bool rectified;
};

// Outputs come in whole vectors on every path.
inline constexpr Index kChannelMultiple = 16;

constexpr Index strided_count(Index cells, Index stride) { return (cells + stride - 1) / stride; }

// `added` is null, or has the shape of `output` and is added before rectifying.
void convolve(Volume<const float> input, const Convolution& layer, const float* added,
              Volume<float> output);

ECOGAZE_DECLARE_KERNEL(void convolve_padded(Volume<const float> padded, const Convolution& layer,
                                            const float* added, Volume<float> output));
// The maximum of the 3x3 cells around every second cell.
ECOGAZE_DECLARE_KERNEL(void pool(Volume<const float> input, Volume<float> output));

}  // namespace ecogaze
