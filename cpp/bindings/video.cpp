#include <pybind11/stl.h>

#include <array>

#include "bindings/arrays.hpp"
#include "video/foveal_blur.hpp"
#include "video/heat.hpp"
#include "video/shrink.hpp"
#include "video/siti.hpp"
#include "video/strokes.hpp"

namespace ecogaze::bindings {
namespace {

template <typename T>
using Strided = py::array_t<T, 0>;

template <typename T>
using Planes = std::vector<Strided<T>>;

// Takes [row, column] or [row, column, channel].
template <typename T>
Raster<T> raster_at(T* data, const py::array& array) {
  if (array.ndim() != 2) require_rank(array, 3);
  constexpr Index kBytes = sizeof(T);
  const Index channels = array.ndim() == 3 ? array.shape(2) : 1;
  require(array.size() > 0, "a picture must not be empty");
  require((channels == 1 || array.strides(2) == kBytes) &&
              (array.shape(1) == 1 || array.strides(1) == channels * kBytes) &&
              array.strides(0) % kBytes == 0,
          "the values of a row must be adjacent");
  return {data, array.shape(0), array.shape(1), channels, array.strides(0) / kBytes};
}

template <typename T>
std::vector<Raster<T>> writable_rasters(Planes<T>& planes) {
  std::vector<Raster<T>> rasters;
  for (auto& plane : planes) rasters.push_back(raster_at(plane.mutable_data(), plane));
  return rasters;
}

template <typename T>
void bind_readers_of(py::module_& module) {
  module.def("shrink",
             [](const Planes<T>& planes, const Array<float>& mix, Index columns, Index rows) {
               std::vector<Raster<const T>> rasters;
               for (const auto& plane : planes) rasters.push_back(raster_at(plane.data(), plane));
               const auto factors = plane_of(mix);
               Array<float> result({rows, columns, factors.rows});
               const auto cells = writable_volume(result);
               without_gil([&] { shrink<T>(rasters, factors, cells); });
               return result;
             });
  module.def("spatial_information", [](const Strided<T>& luma, int threads) {
    const auto raster = raster_at(luma.data(), luma);
    return without_gil([&] { return spatial_information(raster, threads); });
  });
  module.def("temporal_information", [](const Strided<T>& luma, const Strided<T>& previous) {
    const auto now = raster_at(luma.data(), luma), before = raster_at(previous.data(), previous);
    return without_gil([&] { return temporal_information(now, before); });
  });
}

template <typename T>
void blur(Planes<T> planes, const Array<double>& points, double radius, double growth,
          double pixel_aspect, int threads) {
  const auto rasters = writable_rasters(planes);
  const Acuity acuity{plane_of(points), radius, growth, pixel_aspect};
  without_gil([&] { foveal_blur<T>(rasters, acuity, threads); });
}

void strokes(Planes<std::uint8_t> planes, const Array<float>& table, double pixel_aspect) {
  const auto rasters = writable_rasters(planes);
  const auto rows = plane_of(table);
  without_gil([&] { draw_strokes(rasters, rows, pixel_aspect); });
}

void heat(Planes<std::uint8_t> planes, const Array<float>& map, float low, float scale,
          float opacity, float opaque_from, const std::vector<std::array<float, 4>>& colours) {
  const auto rasters = writable_rasters(planes);
  const auto values = plane_of(map);
  std::vector<Tint> tints;
  for (const auto& [a, b, c, d] : colours) {
    tints.push_back({low, scale, opacity, opaque_from, {a, b, c, d}});
  }
  without_gil([&] { draw_heat(rasters, values, tints); });
}

}  // namespace

void bind_video(py::module_ module) {
  bind_readers_of<std::uint8_t>(module);
  bind_readers_of<std::uint16_t>(module);
  module.def("foveal_blur", &blur<std::uint8_t>);
  module.def("foveal_blur", &blur<float>);
  module.def("draw_strokes", &strokes);
  module.def("draw_heat", &heat);
}

}  // namespace ecogaze::bindings
