ecogaze_sources(
  SOURCES alignment.cpp fixations.cpp multimatch.cpp series.cpp speeds.cpp
  KERNELS alignment_kernel.cpp fixations_kernel.cpp series_kernel.cpp speeds_kernel.cpp
  BINDINGS events.cpp)
# A speed that equals a threshold must fall on the same side of it on every processor.
set_property(SOURCE speeds_kernel.cpp TARGET_DIRECTORY baseline
             PROPERTY COMPILE_OPTIONS -ffp-contract=off)
