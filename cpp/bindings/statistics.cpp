#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_statistics(py::module_) {}

}  // namespace ecogaze::bindings
