#include <pybind11/stl.h>

#include "bindings/arrays.hpp"
#include "events/alignment.hpp"
#include "events/fixations.hpp"
#include "events/multimatch.hpp"
#include "events/series.hpp"
#include "events/speeds.hpp"

namespace ecogaze::bindings {
namespace {

using Column = Array<double>;
using Stretches = std::tuple<Column, Column, Column, Array<std::int64_t>>;

Samples samples_of(const Stretches& stretches) {
  const auto& [time, x, y, edges] = stretches;
  return {span_of(time), span_of(x), span_of(y), span_of(edges)};
}

template <typename T>
Array<T> column_of(const std::vector<Fixation>& found, T Fixation::* field) {
  Array<T> column(std::ssize(found));
  std::transform(found.begin(), found.end(), column.mutable_data(),
                 [&](const Fixation& fixation) { return fixation.*field; });
  return column;
}

py::tuple columns_of(const std::vector<Fixation>& found) {
  return py::make_tuple(column_of(found, &Fixation::first), column_of(found, &Fixation::last),
                        column_of(found, &Fixation::samples), column_of(found, &Fixation::x),
                        column_of(found, &Fixation::y));
}

template <typename Value>
Array<Value> speeds_of(const Stretches& stretches, double window, double tolerance, int threads) {
  const Samples samples = samples_of(stretches);
  Array<Value> speeds(samples.edges.back());
  Value* written = speeds.mutable_data();
  without_gil([&] { measure_speeds(samples, window, tolerance, written, threads); });
  return speeds;
}

}  // namespace

void bind_events(py::module_ area) {
  area.def("eyemmv", [](const Stretches& stretches, double radius, std::optional<double> trim,
                        double min_duration, int threads) {
    const Samples samples = samples_of(stretches);
    return columns_of(
        without_gil([&] { return eyemmv(samples, radius, trim, min_duration, threads); }));
  });
  area.def("idt", [](const Stretches& stretches, double dispersion, double min_duration,
                     int threads) {
    const Samples samples = samples_of(stretches);
    return columns_of(without_gil([&] { return idt(samples, dispersion, min_duration, threads); }));
  });
  area.def("ivt", [](const Stretches& stretches, double speed, double window, double tolerance,
                     double min_duration, int threads) {
    const Samples samples = samples_of(stretches);
    return columns_of(
        without_gil([&] { return ivt(samples, speed, window, tolerance, min_duration, threads); }));
  });
  area.def("speeds", speeds_of<double>);
  area.def("velocities", speeds_of<std::complex<double>>);
  area.def("uneven_steps", [](const Column& column, double longest) {
    const auto times = span_of(column);
    return array_from(without_gil([&] { return ECOGAZE_DISPATCH(uneven_steps)(times, longest); }));
  });
  area.def("spans_holding", [](const Column& edges, const Column& times) {
    const auto bounds = span_of(edges), moments = span_of(times);
    return array_from(without_gil([&] { return spans_holding(bounds, moments); }));
  });
  area.def("rows_around", [](const Column& times, double half, const Array<std::int64_t>& groups) {
    auto [first, last] = rows_around(span_of(times), half, span_of(groups));
    return py::make_tuple(array_from(std::move(first)), array_from(std::move(last)));
  });
  area.def("running_medians", [](const Column& values, const Array<std::int64_t>& edges) {
    return array_from(ECOGAZE_DISPATCH(running_medians)(span_of(values), span_of(edges)));
  });
  area.def("alignment_cost", [](const Array<double>& a, const Array<double>& b, bool largest) {
    const auto first = plane_of(a), second = plane_of(b);
    return without_gil(
        [&] { return alignment_cost(first, second, largest ? Cost::largest : Cost::sum); });
  });
  area.def("multimatch", [](const Array<double>& a, const Array<double>& b,
                            std::optional<std::array<double, 3>> limits) {
    const auto first = plane_of(a), second = plane_of(b);
    std::optional<Grouping> grouping;
    if (limits) grouping = {(*limits)[0], (*limits)[1], (*limits)[2]};
    return without_gil([&] { return multimatch(first, second, grouping); });
  });
}

}  // namespace ecogaze::bindings
