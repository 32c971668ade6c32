#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_landscape(py::module_) {}

}  // namespace ecogaze::bindings
