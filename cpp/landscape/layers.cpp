#include "landscape/layers.hpp"

#include <algorithm>
#include <memory>

namespace ecogaze {

void convolve(Volume<const float> input, const Convolution& layer, const float* added,
              Volume<float> output) {
  const Index window = layer.weights.frames, channels = input.columns, margin = window / 2;
  require(input.size() > 0, "the input must not be empty");
  require(window % 2 == 1 && layer.weights.rows == window * channels,
          "the weights must have an odd, square window over the input's channels");
  require(output.columns % kChannelMultiple == 0 && std::ssize(layer.bias) == output.columns,
          "the outputs must be a multiple of 16, each with a bias");
  if (margin == 0) return ECOGAZE_DISPATCH(convolve_padded)(input, layer, added, output);

  const Index rows = input.frames + 2 * margin, columns = input.rows + 2 * margin;
  const std::unique_ptr<float[]> padded(new float[rows * columns * channels]);
  float* next = padded.get();
  for (Index r = 0; r < rows; ++r) {
    const auto row = input[std::clamp<Index>(r - margin, 0, input.frames - 1)];
    for (Index i = 0; i < margin; ++i) next = std::copy_n(row.row(0), channels, next);
    next = std::copy_n(row.data, row.size(), next);
    for (Index i = 0; i < margin; ++i) next = std::copy_n(row.row(row.rows - 1), channels, next);
  }
  ECOGAZE_DISPATCH(convolve_padded)({padded.get(), rows, columns, channels}, layer, added, output);
}

}  // namespace ecogaze
