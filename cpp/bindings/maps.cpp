#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_maps(py::module_) {}

}  // namespace ecogaze::bindings
