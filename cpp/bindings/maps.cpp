#include <pybind11/stl.h>

#include <optional>
#include <variant>

#include "bindings/arrays.hpp"
#include "maps/ceiling.hpp"
#include "maps/leave_one_out.hpp"
#include "maps/pixels.hpp"
#include "maps/transport.hpp"

namespace ecogaze::bindings {
namespace {

using PixelArray = Array<std::int32_t>;
using AnyPlane = std::variant<Plane<const float>, Plane<const double>>;

AnyPlane any_plane(const py::array& map) {
  if (Array<float>::check_(map)) return plane_of(py::reinterpret_borrow<Array<float>>(map));
  require(Array<double>::check_(map), "a map must be contiguous, and float32 or float64");
  return plane_of(py::reinterpret_borrow<Array<double>>(map));
}

AnyMap any_map(const py::object& map) {
  if (py::isinstance<TiledMap>(map)) return map.cast<const TiledMap*>();
  require(py::isinstance<py::array>(map), "a map must be an array or tiles");
  return std::visit([](auto plane) { return AnyMap(plane); }, any_plane(map));
}

template <typename T>
std::span<const T> flat(Plane<const T> plane) {
  return {plane.data, plane.data + plane.size()};
}

std::vector<Pixels> spans_of(const std::vector<PixelArray>& sets) {
  std::vector<Pixels> spans;
  for (const PixelArray& set : sets) spans.push_back(span_of(set));
  return spans;
}

// Pixels, and in rising order the observer of each.
using Owned = std::pair<PixelArray, PixelArray>;

std::vector<Pixels> pixels_of(const PixelArray& wanted, const Owned& owned) {
  const auto& [pixels, observers] = owned;
  require(pixels.size() == observers.size(), "each pixel needs an observer");
  const auto whose = span_of(observers);
  std::vector<Pixels> sets;
  for (const std::int32_t observer : span_of(wanted)) {
    const auto [first, end] = std::equal_range(whose.begin(), whose.end(), observer);
    sets.push_back(span_of(pixels).subspan(first - whose.begin(), end - first));
  }
  return sets;
}

void bind_density(py::module_ module) {
  py::class_<TiledMap>(module, "TiledMap")
      .def(py::init([](const Array<float>& map) {
        const auto plane = plane_of(map);
        return without_gil([&] { return TiledMap(plane); });
      }))
      .def(py::init([](const Array<float>& map, const SeparableFilter& filter) {
        const auto plane = plane_of(map);
        return without_gil([&] { return TiledMap(plane, filter); });
      }))
      .def("set_sorted",
           [](TiledMap& map, const Array<float>& values) {
             require(values.size() == map.size(), "each pixel needs one value");
             map.sorted.assign(values.data(), values.data() + values.size());
           })
      .def_readonly("summary", &TiledMap::summary)
      .def_property_readonly("shape",
                             [](const TiledMap& map) { return std::pair(map.rows, map.columns); })
      .def("to_array", [](const TiledMap& map) {
        Array<float> values({map.rows, map.columns});
        const auto plane = writable_plane(values);
        without_gil([&] { map.copy_to(plane); });
        return values;
      });
  py::class_<Gaussian>(module, "Gaussian")
      .def(py::init<Index, Index, double>())
      .def("density",
           [](const Gaussian& gaussian, const PixelArray& pixels,
              const std::optional<Array<double>>& weights, bool rounded) {
             Array<float> map({gaussian.rows, gaussian.columns});
             const auto values = writable_span(map);
             const auto places = span_of(pixels);
             const auto amounts = weights ? span_of(*weights) : std::span<const double>{};
             without_gil([&] {
               gaussian.draw_density(gaussian.spots(places, amounts), values.data());
               if (rounded) round_to_bytes(values);
             });
             return map;
           })
      .def("tiled_density",
           [](const Gaussian& gaussian, const PixelArray& pixels, bool rounded) {
             const auto places = span_of(pixels);
             return without_gil(
                 [&] { return gaussian.tiled_density(gaussian.spots(places), rounded); });
           })
      .def("group_densities",
           [](const Gaussian& gaussian, const std::vector<PixelArray>& parts,
              const std::vector<std::vector<Index>>& groups, bool rounded) {
             const auto spans = spans_of(parts);
             return without_gil([&] { return gaussian.group_densities(spans, groups, rounded); });
           })
      .def("masses",
           [](const Gaussian& gaussian, const PixelArray& pixels) {
             require_inside(span_of(pixels), gaussian.rows * gaussian.columns);
             std::vector<double> masses;
             for (const Index pixel : span_of(pixels)) {
               masses.push_back(gaussian.mass(pixel % gaussian.columns, pixel / gaussian.columns));
             }
             return array_from(std::move(masses));
           })
      .def("leave_one_out",
           [](const Gaussian& gaussian, const PixelArray& observers, const Owned& samples,
              const Owned& points, bool judd, bool borji) {
             const auto drawn = pixels_of(observers, samples),
                        scored = pixels_of(observers, points);
             return table_of(without_gil(
                 [&] { return leave_one_out(gaussian, drawn, scored, {judd, borji, {}}); }));
           })
      .def(
          "ceiling", [](const Gaussian& gaussian, const PixelArray& observers, const Owned& samples,
                        const Owned& points, bool judd, bool borji, const PixelArray& negatives,
                        const TiledMap* baseline, bool rounded, bool with_kl) {
            const auto drawn = pixels_of(observers, samples), scored = pixels_of(observers, points);
            const WantedAucs wanted{judd, borji, span_of(negatives)};
            Ceiling found = without_gil([&] {
              return ceiling(gaussian, drawn, scored, baseline, rounded, wanted, with_kl);
            });
            return std::tuple(
                std::tuple(std::move(found.everyone), std::move(found.first_half),
                           std::move(found.second_half)),
                table_of(std::vector{found.left_out, found.included}),
                std::tuple(found.halves.cc, found.halves.sim, found.halves.kl, found.divergence));
          });
}

void bind_metrics(py::module_ module) {
  py::class_<Summary>(module, "Summary")
      .def(py::init([](const py::array& map) {
        const AnyPlane plane = any_plane(map);
        require(map.size() > 0, "a map cannot be empty");
        const auto work = [&] {
          return std::visit(
              []<typename T>(Plane<const T> values) {
                return ECOGAZE_DISPATCH(summarise_map<T>)(flat(values));
              },
              plane);
        };
        // A small map takes less time than getting the interpreter back would.
        return map.size() < 1 << 16 ? work() : without_gil(work);
      }))
      .def_readonly("low", &Summary::low)
      .def_readonly("high", &Summary::high)
      .def_readonly("mean", &Summary::mean);
  module.def("agreement", [](const py::object& prediction, const Summary& of_prediction,
                             const py::object& truth, const Summary& of_truth, bool with_kl) {
    const AnyMap first = any_map(prediction), second = any_map(truth);
    const Agreement found =
        without_gil([&] { return agreement(first, of_prediction, second, of_truth, with_kl, 0); });
    return std::tuple(found.cc, found.sim, found.kl);
  });
  module.def("agreements", [](const std::vector<std::reference_wrapper<const TiledMap>>& given) {
    std::vector<const TiledMap*> maps;
    for (const TiledMap& map : given) maps.push_back(&map);
    return table_of(without_gil([&] { return agreements(maps); }));
  });
  module.def("point_scores", [](const py::object& map, const Summary& summary,
                                const std::vector<PixelArray>& sets, bool judd, bool borji,
                                const PixelArray& negatives) {
    const AnyMap held = any_map(map);
    const auto spans = spans_of(sets);
    const WantedAucs wanted{judd, borji, span_of(negatives)};
    return table_of(without_gil([&] { return point_scores(held, summary, spans, wanted); }));
  });
  module.attr("max_transport_cells") = kMaxTransportCells;
  module.def("transport_cost", [](const Array<double>& surplus) {
    const auto plane = plane_of(surplus);
    return without_gil([&] { return ECOGAZE_DISPATCH(transport_cost)(plane); });
  });
}

void bind_pixels(py::module_ module) {
  module.def("locate", [](const Array<double>& x, const Array<double>& y, Index columns,
                          Index rows) {
    require(span_of(x).size() == span_of(y).size(), "columns differ in length");
    require(columns > 0 && rows > 0 && rows <= INT32_MAX / columns, "the frame is out of range");
    PixelArray pixels(x.size());
    const auto written = writable_span(pixels);
    const Index found = ECOGAZE_DISPATCH(locate)(x.data(), y.data(), columns, rows, written);
    return std::pair(pixels, found);
  });
  module.def("scale_to_bytes", [](const Array<float>& map, float scale) {
    const auto values = plane_of(map);
    Array<std::uint8_t> bytes({values.rows, values.columns});
    std::uint8_t* written = bytes.mutable_data();
    without_gil([&] { ECOGAZE_DISPATCH(scale_to_bytes)(flat(values), scale, written); });
    return bytes;
  });
  module.def("add_scaled", [](const Array<float>& map, double scale, Array<double> total) {
    require(map.size() == total.size(), "the maps must have one size");
    const auto values = flat(plane_of(map));
    double* sums = total.mutable_data();
    without_gil([&] { ECOGAZE_DISPATCH(add_scaled)(values, scale, sums); });
  });
}

}  // namespace

void bind_maps(py::module_ module) {
  bind_density(module);
  bind_metrics(module);
  bind_pixels(module);
}

}  // namespace ecogaze::bindings
