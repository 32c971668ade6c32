ecogaze_sources(SOURCES distances.cpp KERNELS distances_kernel.cpp BINDINGS sources.cpp)
