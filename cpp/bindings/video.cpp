#include "bindings/areas.hpp"

namespace ecogaze::bindings {

void bind_video(py::module_) {}

}  // namespace ecogaze::bindings
