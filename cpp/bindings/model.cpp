#include <pybind11/stl.h>

#include "bindings/arrays.hpp"
#include "model/draws.hpp"
#include "model/ellipse.hpp"
#include "model/foveated_saliency.hpp"
#include "model/foveation.hpp"
#include "model/labels.hpp"
#include "model/patches.hpp"
#include "model/points.hpp"
#include "model/resemblance.hpp"
#include "model/stable.hpp"

namespace ecogaze::bindings {
namespace {

using Pair = std::array<double, 2>;
using Settings = std::array<float, 3>;
using Key = std::array<std::uint64_t, 3>;

Resemblance resemblance_of(const Settings& s) { return {s[0], s[1], s[2]}; }
Draws draws_of(const Key& key) { return {key[0], key[1], key[2]}; }

template <auto kMeasure>
py::tuple foveated_maps(const Array<float>& planes, const Array<double>& gaze, Pair sigma,
                        Settings settings, int threads) {
  const auto volume = volume_of(planes);
  const Observers observers{plane_of(gaze), sigma[0], sigma[1]};
  Array<float> maps({observers.gaze.rows, volume.rows, volume.columns}),
      ranges(observers.gaze.rows);
  without_gil([&, to = writable_volume(maps), range = writable_span(ranges)] {
    kMeasure(volume, observers, resemblance_of(settings), to, range, threads);
  });
  return py::make_tuple(maps, ranges);
}

template <typename T>
Array<float> foveated_pictures(const Array<T>& pictures, Index channels, Pair gaze, double sigma,
                               int threads) {
  const auto from = volume_of(pictures);
  Array<float> foveated({from.frames, from.rows, from.columns});
  without_gil([&, to = writable_volume(foveated)] {
    foveate(from, channels, {gaze[0], gaze[1], sigma, sigma}, to, threads);
  });
  return foveated;
}

void bind_resemblance(py::module_ module) {
  module.def("foveate", &foveated_pictures<std::uint8_t>);
  module.def("foveate", &foveated_pictures<float>);
  module.def("self_resemblance", [](const Array<float>& volume, Settings settings, Index first,
                                    Index count, int threads) {
    const auto from = volume_of(volume);
    Array<float> maps({count, from.rows, from.columns});
    without_gil([&, to = writable_volume(maps)] {
      self_resemblance(from, resemblance_of(settings), first, to, threads);
    });
    return maps;
  });
  module.def("static_self_resemblance",
             [](const Array<float>& channels, Settings settings, int threads) {
               const auto from = volume_of(channels);
               Array<float> map({from.rows, from.columns});
               without_gil([&, to = writable_plane(map)] {
                 static_self_resemblance(from, resemblance_of(settings), to, threads);
               });
               return map;
             });
  module.def("foveated_space_time", &foveated_maps<foveated_space_time>);
  module.def("foveated_static", &foveated_maps<foveated_static>);
}

void bind_patches(py::module_ module) {
  module.def("label", [](const Array<std::uint8_t>& mask, int threads) {
    const auto from = plane_of(mask);
    Array<std::int32_t> labels({from.rows, from.columns});
    thread_local Labelling found;
    without_gil([&, to = writable_plane(labels)] {
      find_components(from, found);
      paint_labels(found, to, threads);
    });
    constexpr Index kFields = sizeof(Component) / sizeof(std::int64_t);
    const auto* fields = reinterpret_cast<const std::int64_t*>(found.components.data());
    return py::make_tuple(labels,
                          Array<std::int64_t>({std::ssize(found.components), kFields}, fields));
  });
  module.def("fit_ellipse", [](const Array<double>& points) -> py::object {
    const auto fit = without_gil([from = plane_of(points)] { return fit_ellipse(from); });
    if (!fit) return py::none();
    return py::make_tuple(fit->x, fit->y, fit->xx, fit->xy, fit->yy);
  });
  module.def("find_patches", [](const Array<float>& maps, Pair size, double times_mean,
                                double percentile, Index most, bool labelled, int threads) {
    const auto from = volume_of(maps);
    const PatchRule rule{times_mean, percentile, size[0] / from.columns, size[1] / from.rows};
    Array<double> patches({from.frames, most, Index{kPatchFields}});
    Array<std::int64_t> counts(from.frames);
    Array<std::int32_t> labels({labelled ? from.frames : 0, from.rows, from.columns});
    without_gil(
        [&, to = writable_volume(patches), count = writable_span(counts),
         cells = writable_volume(labels)] { find_patches(from, rule, to, count, cells, threads); });
    return py::make_tuple(patches, counts, labels);
  });
  module.def("sample_points", [](const Array<float>& maps, const Array<double>& patches, Pair size,
                                 Index wanted, double spread, Index observers, Key key,
                                 int threads) {
    const auto saliency = volume_of(maps);
    const auto shapes = volume_of(patches);
    require(wanted > 0, "the number of interest points must be above 0");
    const Index room = wanted + shapes.rows;
    Array<double> position({observers, room, Index{2}});
    Array<float> value({observers, room});
    Array<std::int32_t> patch({observers, room});
    const Points points{writable_volume(position), writable_plane(value), writable_plane(patch)};
    without_gil([&] {
      sample_points(saliency, shapes, size[0], size[1], wanted, spread, draws_of(key), points,
                    threads);
    });
    return py::make_tuple(position, value, patch);
  });
}

template <typename Draw>
Array<double> drawn(Index observers, Index count, Draw draw) {
  Array<double> values({observers, count});
  without_gil([&, to = writable_plane(values)] { draw(to); });
  return values;
}

void bind_draws(py::module_ module) {
  module.def("sample_stable", [](double alpha, double beta, double gamma, double delta, Index count,
                                 std::uint64_t seed, int threads) {
    Array<double> values(count);
    without_gil([&, to = writable_span(values)] {
      sample_stable({alpha, beta, gamma, delta}, derive_key(seed, 0), to, threads);
    });
    return values;
  });
  module.def("draw_uniform", [](Key key, Index observers, Index count) {
    return drawn(observers, count, [&](auto to) { draw_uniform(draws_of(key), to); });
  });
  module.def("draw_normal", [](Key key, Index observers, Index count) {
    return drawn(observers, count, [&](auto to) { draw_normal(draws_of(key), to); });
  });
  module.def("draw_gamma", [](Key key, const Array<double>& shapes) {
    const auto from = plane_of(shapes);
    return drawn(from.rows, from.columns, [&](auto to) { draw_gamma(draws_of(key), from, to); });
  });
  module.def("draw_stable", [](Key key, const Array<double>& alphas, Index count) {
    const auto from = span_of(alphas);
    return drawn(std::ssize(from), count, [&](auto to) { draw_stable(draws_of(key), from, to); });
  });
}

}  // namespace

void bind_model(py::module_ module) {
  bind_resemblance(module);
  bind_patches(module);
  bind_draws(module);
}

}  // namespace ecogaze::bindings
