#include <pybind11/stl.h>

#include <cstdlib>

#include "base/dispatch.hpp"
#include "base/threads.hpp"
#include "bindings/submodules.hpp"

namespace ecogaze::bindings {

void bind_base(py::module_ module) {
  make_threads_fork_safe();
  const char* asked = std::getenv("ECOGAZE_VECTOR_PATH");
  if (asked && *asked) set_vector_path(asked);
  module.def("vector_path", &vector_path_name);
  module.def("vector_paths", &supported_vector_paths);
  module.def("set_vector_path", &set_vector_path);
  module.def("default_threads", &default_threads);
  module.attr("has_openmp") = kHasOpenMp;
  module.attr("compiler") = __VERSION__;
}

}  // namespace ecogaze::bindings
