#include <pybind11/stl.h>

#include "areas/shapes.hpp"
#include "areas/stays.hpp"
#include "bindings/arrays.hpp"

namespace ecogaze::bindings {
namespace {

using Column = Array<double>;
using ProbeArrays = std::tuple<Column, Column, Array<bool>, double, double>;

Probes probes_of(ProbeArrays& arrays) {
  auto& [x, y, inside, margin_x, margin_y] = arrays;
  return {span_of(x), span_of(y), writable_span(inside), margin_x, margin_y};
}

}  // namespace

void bind_areas(py::module_ module) {
  module.def("mark_boxes",
             [](ProbeArrays arrays, const Column& time, const Array<double>& keys, bool ellipse) {
               const Probes probes = probes_of(arrays);
               const auto times = span_of(time);
               const auto rows = plane_of(keys);
               without_gil([&] { mark_boxes(probes, times, rows, ellipse); });
             });
  module.def("mark_polygon", [](ProbeArrays arrays, const Array<double>& corners) {
    const Probes probes = probes_of(arrays);
    const auto rows = plane_of(corners);
    without_gil([&] { mark_polygon(probes, rows); });
  });
  module.def("mark_mask", [](ProbeArrays arrays, const Array<std::int64_t>& frame,
                             const Array<std::int64_t>& edges, Index width, Index height) {
    const Probes probes = probes_of(arrays);
    const auto frames = span_of(frame), runs = span_of(edges);
    without_gil([&] { mark_mask(probes, frames, runs, width, height); });
  });
  module.def("find_stays", [](const Column& time, const Column& span, const Array<bool>& inside) {
    return array_from(find_stays(span_of(time), span_of(span), span_of(inside)));
  });
  module.def("sum_steps",
             [](const Column& span, const Array<bool>& inside, const Array<std::int64_t>& edges) {
               return array_from(sum_steps(span_of(span), span_of(inside), span_of(edges)));
             });
}

}  // namespace ecogaze::bindings
