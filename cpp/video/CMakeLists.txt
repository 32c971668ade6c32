ecogaze_sources(
  SOURCES foveal_blur.cpp heat.cpp shrink.cpp siti.cpp strokes.cpp
  KERNELS foveal_blur_kernel.cpp heat_kernel.cpp shrink_kernel.cpp siti_kernel.cpp strokes_kernel.cpp
  BINDINGS video.cpp)
