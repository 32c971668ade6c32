#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_model(py::module_) {}

}  // namespace ecogaze::bindings
