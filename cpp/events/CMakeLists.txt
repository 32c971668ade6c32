ecogaze_sources(
  SOURCES alignment.cpp fixations.cpp multimatch.cpp series.cpp speeds.cpp
  KERNELS alignment_kernel.cpp fixations_kernel.cpp series_kernel.cpp speeds_kernel.cpp
  BINDINGS events.cpp)
