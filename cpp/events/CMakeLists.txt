ecogaze_sources(
  SOURCES alignment.cpp fixations.cpp multimatch.cpp speeds.cpp
  KERNELS alignment_kernel.cpp
  BINDINGS events.cpp)
