ecogaze_sources(SOURCES shrink.cpp KERNELS shrink_kernel.cpp BINDINGS video.cpp)
