ecogaze_sources(
  SOURCES agreement.cpp density.cpp leave_one_out.cpp point_scores.cpp
  KERNELS agreement_kernel.cpp density_kernel.cpp levels_kernel.cpp transport_kernel.cpp
  BINDINGS maps.cpp)
