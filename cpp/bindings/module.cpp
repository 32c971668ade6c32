#include "bindings/submodules.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace ecogaze::bindings;
  bind_base(module.def_submodule("base"));
  bind_video(module.def_submodule("video"));
  bind_model(module.def_submodule("model"));
  bind_saliency(module.def_submodule("saliency"));
  bind_readers(module.def_submodule("readers"));
  bind_events(module.def_submodule("events"));
  bind_maps(module.def_submodule("maps"));
  bind_areas(module.def_submodule("areas"));
  bind_statistics(module.def_submodule("statistics"));
}
