#include "bindings/arrays.hpp"
#include "sources/distances.hpp"

namespace ecogaze::bindings {

void bind_sources(py::module_ module) {
  module.def("summed_distances", [](const Array<float>& a, const Array<float>& b, int threads) {
    const auto first = volume_of(a), second = volume_of(b);
    Array<double> sums(first.frames);
    const auto out = writable_span(sums);
    without_gil([&] { summed_distances(first, second, out, threads); });
    return sums;
  });
}

}  // namespace ecogaze::bindings
