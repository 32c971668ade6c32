#include <algorithm>

#include "base/simd.hpp"
#include "landscape/layers.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Fills kVectors vectors of channels from `channel` on, in tiles whose sums stay in registers.
template <int kVectors>
void convolve_channels(Volume<const float> padded, const Convolution& layer, const float* added,
                       Volume<float> output, Index channel) {
  constexpr int kCells = kVectors == 1 || (kVectors == 2 && kLanes == 16) ? 10 : 6;
  const Index cells = output.frames * output.rows, row_length = padded[0].size();
  for (Index first = 0; first < cells; first += kCells) {
    const float* windows[kCells];
    Floats sums[kCells][kVectors];
#pragma GCC unroll 16
    for (int i = 0; i < kCells; ++i) {
      const Index cell = std::min(first + i, cells - 1);
      windows[i] = padded[cell / output.rows * layer.stride].row(cell % output.rows * layer.stride);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[i][v] = load(&layer.bias[channel + v * kLanes]);
    }
    const float* weights = layer.weights.data + channel;
    for (Index r = 0; r < layer.weights.frames; ++r) {
      const Index end = r * row_length + layer.weights.rows;
      for (Index at = r * row_length; at < end; ++at, weights += output.columns) {
#pragma GCC unroll 16
        for (int i = 0; i < kCells; ++i) {
#pragma GCC unroll 4
          for (int v = 0; v < kVectors; ++v) {
            sums[i][v] += load(weights + v * kLanes) * windows[i][at];
          }
        }
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < kCells; ++i) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        const Index at = std::min(first + i, cells - 1) * output.columns + channel + v * kLanes;
        const Floats sum = added ? sums[i][v] + load(added + at) : sums[i][v];
        store(output.data + at, layer.rectified ? max(sum, Floats{}) : sum);
      }
    }
  }
}

}  // namespace

void convolve_padded(Volume<const float> padded, const Convolution& layer, const float* added,
                     Volume<float> output) {
  constexpr Index kMostVectors = kLanes == 16 ? 4 : 2;
  constexpr decltype(&convolve_channels<1>) kByVectors[] = {
      convolve_channels<1>, convolve_channels<2>, convolve_channels<3>, convolve_channels<4>};
  for (Index channel = 0; channel < output.columns; channel += kMostVectors * kLanes) {
    const Index vectors = std::min(kMostVectors, (output.columns - channel) / kLanes);
    kByVectors[vectors - 1](padded, layer, added, output, channel);
  }
}

void pool(Volume<const float> input, Volume<float> output) {
  for (Index r = 0; r < output.frames; ++r) {
    for (Index c = 0; c < output.rows; ++c) {
      float* largest = output[r].row(c);
      std::copy_n(input[2 * r].row(2 * c), input.columns, largest);
      for (Index y = std::max<Index>(2 * r - 1, 0); y < std::min(2 * r + 2, input.frames); ++y) {
        for (Index x = std::max<Index>(2 * c - 1, 0); x < std::min(2 * c + 2, input.rows); ++x) {
          const float* cell = input[y].row(x);
          for (Index i = 0; i < input.columns; ++i) largest[i] = max(largest[i], cell[i]);
        }
      }
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
