ecogaze_sources(SOURCES foveation.cpp KERNELS foveation_kernel.cpp BINDINGS model.cpp)
