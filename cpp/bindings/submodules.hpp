// One registration function per folder of the core; each fills the submodule of that name.
#pragma once

#include <pybind11/pybind11.h>

namespace ecogaze::bindings {

namespace py = pybind11;

void bind_base(py::module_ module);
void bind_video(py::module_ module);
void bind_model(py::module_ module);
void bind_saliency(py::module_ module);
void bind_readers(py::module_ module);
void bind_events(py::module_ module);
void bind_maps(py::module_ module);
void bind_areas(py::module_ module);
void bind_statistics(py::module_ module);

}  // namespace ecogaze::bindings
