ecogaze_sources(SOURCES layers.cpp KERNELS layers_kernel.cpp BINDINGS landscape.cpp)
