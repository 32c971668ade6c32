#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_sources(py::module_) {}

}  // namespace ecogaze::bindings
