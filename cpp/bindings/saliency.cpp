#include <pybind11/stl.h>

#include <optional>

#include "bindings/arrays.hpp"
#include "saliency/distances.hpp"
#include "saliency/features.hpp"
#include "saliency/graph_based.hpp"
#include "saliency/separable.hpp"
#include "saliency/surprise.hpp"
#include "saliency/warp.hpp"
#include "saliency/winners.hpp"

namespace ecogaze::bindings {
namespace {

using Floats = Array<float>;

// Returns a new volume, which `fill` writes without the GIL.
template <typename Fill>
Floats new_volume(Index frames, Index rows, Index columns, Fill&& fill) {
  Floats array({frames, rows, columns});
  const auto volume = writable_volume(array);
  without_gil([&] { fill(volume); });
  return array;
}

void bind_separable(py::module_ module) {
  py::class_<SeparableFilter>(module, "SeparableFilter")
      .def(py::init([](const Floats& down, const Floats& across) {
        return SeparableFilter(plane_of(down), plane_of(across));
      }))
      .def("__call__", [](const SeparableFilter& filter, const Floats& maps) {
        const auto input = volume_of(maps);
        return new_volume(input.frames, filter.rows, filter.columns, [&](Volume<float> output) {
          for (Index i = 0; i < input.frames; ++i) filter.apply(input[i], output[i]);
        });
      });
}

void bind_features(py::module_ module) {
  module.attr("least_contrast") = kLeastContrast;
  module.def("opponent_channels", [](const Floats& picture) {
    const auto rgb = volume_of(picture);
    return new_volume(3, rgb.frames, rgb.rows, [&](auto out) { opponent_channels(rgb, out); });
  });
  module.def("early_features", [](const Floats& opponents, const std::optional<Floats>& earlier) {
    const auto channels = volume_of(opponents);
    const auto before = earlier ? volume_of(*earlier) : Volume<const float>{};
    return new_volume(feature::kCount, channels.rows, channels.columns, [&](auto out) {
      early_features(channels, earlier ? &before : nullptr, out);
    });
  });
  module.def("centre_surround",
             [](const Floats& fine, const Floats& coarse, const SeparableFilter& enlarge,
                const SeparableFilter& shrink, bool normalised) {
               const auto centre = volume_of(fine), surround = volume_of(coarse);
               return new_volume(centre.frames, shrink.rows, shrink.columns, [&](auto out) {
                 centre_surround(centre, surround, enlarge, shrink, normalised, out);
               });
             });
  module.def("peak_weights", [](const Floats& stack, float floor) {
    const auto maps = volume_of(stack);
    return new_volume(maps.frames, 1, 1, [&](Volume<float> weights) {
      for (Index i = 0; i < maps.frames; ++i) {
        weights.data[i] = ECOGAZE_DISPATCH(peak_weight)(maps[i], floor);
      }
    });
  });
}

}  // namespace

void bind_saliency(py::module_ module) {
  module.def("warp", [](const Array<float>& maps, const Array<float>& offsets) {
    const auto input = volume_of(maps), by = volume_of(offsets);
    Array<float> moved({input.frames, input.rows, input.columns});
    const auto output = writable_volume(moved);
    without_gil([&] { warp(input, by, output); });
    return moved;
  });
  bind_separable(module);
  bind_features(module);
  module.def("dissimilarity_degrees", [](const Floats& stack, float sigma) {
    const auto maps = volume_of(stack);
    return new_volume(maps.frames, maps.rows, maps.columns,
                      [&](auto out) { ECOGAZE_DISPATCH(dissimilarity_degrees)(maps, sigma, out); });
  });
  module.def("surprise", [](const Floats& data, const Floats& neighbourhood, float forgetting,
                            float kept, Floats& held) {
    const auto rates = volume_of(data), nearby = volume_of(neighbourhood);
    const auto beliefs = writable_plane(held);
    require(nearby.size() == rates.size() && beliefs.columns == rates.size(),
            "each detector needs a rate, a neighbourhood and beliefs");
    return new_volume(rates.frames, rates.rows, rates.columns, [&](Volume<float> out) {
      ECOGAZE_DISPATCH(surprise)(rates.data, nearby.data, forgetting, kept, beliefs, out.data);
    });
  });
  module.def("take_winners", [](const Floats& saliency, std::pair<double, double> size,
                                const Array<double>& places, double radius, Array<double>& moved) {
    const auto map = plane_of(saliency);
    const auto inhibited = volume_of(places);
    const auto gaze = writable_plane(moved);
    without_gil([&] { take_winners(map, size.first, size.second, inhibited, radius, gaze); });
  });
  module.def("summed_distances", [](const Floats& a, const Floats& b, int threads) {
    const auto first = volume_of(a), second = volume_of(b);
    Array<double> sums(first.frames);
    const auto out = writable_span(sums);
    without_gil([&] { summed_distances(first, second, out, threads); });
    return sums;
  });
}

}  // namespace ecogaze::bindings
