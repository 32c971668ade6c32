#include <pybind11/stl.h>

#include "bindings/arrays.hpp"
#include "video/shrink.hpp"

namespace ecogaze::bindings {
namespace {

template <typename T>
using Strided = py::array_t<T, 0>;

// Takes [row, column] or [row, column, channel].
template <typename T>
Raster<const T> raster_of(const Strided<T>& array) {
  if (array.ndim() != 2) require_rank(array, 3);
  constexpr Index kBytes = sizeof(T);
  const Index channels = array.ndim() == 3 ? array.shape(2) : 1;
  require(array.size() > 0, "a picture must not be empty");
  require((channels == 1 || array.strides(2) == kBytes) &&
              (array.shape(1) == 1 || array.strides(1) == channels * kBytes) &&
              array.strides(0) % kBytes == 0,
          "the values of a row must be adjacent");
  return {array.data(), array.shape(0), array.shape(1), channels, array.strides(0) / kBytes};
}

template <typename T>
Array<float> shrunk(const std::vector<Strided<T>>& planes, const Array<float>& mix, Index columns,
                    Index rows) {
  std::vector<Raster<const T>> rasters;
  for (const auto& plane : planes) rasters.push_back(raster_of(plane));
  const auto factors = plane_of(mix);
  Array<float> result({rows, columns, factors.rows});
  const auto cells = writable_volume(result);
  without_gil([&] { shrink<T>(rasters, factors, cells); });
  return result;
}

}  // namespace

void bind_video(py::module_ module) {
  module.def("shrink", &shrunk<std::uint8_t>);
  module.def("shrink", &shrunk<std::uint16_t>);
}

}  // namespace ecogaze::bindings
