ecogaze_sources(SOURCES shapes.cpp stays.cpp KERNELS shapes_kernel.cpp BINDINGS areas.cpp)
