#include <pybind11/stl.h>

#include <optional>

#include "bindings/arrays.hpp"
#include "landscape/layers.hpp"

namespace ecogaze::bindings {
namespace {

using Floats = Array<float>;

Floats strided_like(Volume<const float> input, Index stride, Index channels) {
  require(stride > 0, "the stride must be above 0");
  return Floats({strided_count(input.frames, stride), strided_count(input.rows, stride), channels});
}

}  // namespace

void bind_landscape(py::module_ module) {
  module.def("convolve", [](const Floats& values, const Floats& weights, const Floats& bias,
                            Index stride, bool rectified, const std::optional<Floats>& added) {
    const auto input = volume_of(values);
    const Convolution layer{volume_of(weights), span_of(bias), stride, rectified};
    Floats result = strided_like(input, stride, layer.weights.columns);
    require(!added || added->size() == result.size(), "what is added must match the output");
    const auto output = writable_volume(result);
    const float* extra = added ? added->data() : nullptr;
    without_gil([&] { convolve(input, layer, extra, output); });
    return result;
  });
  module.def("pool", [](const Floats& values) {
    const auto input = volume_of(values);
    Floats result = strided_like(input, 2, input.columns);
    const auto output = writable_volume(result);
    without_gil([&] { ECOGAZE_DISPATCH(pool)(input, output); });
    return result;
  });
}

}  // namespace ecogaze::bindings
