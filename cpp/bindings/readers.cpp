#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_readers(py::module_) {}

}  // namespace ecogaze::bindings
