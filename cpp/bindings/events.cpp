#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_events(py::module_) {}

}  // namespace ecogaze::bindings
