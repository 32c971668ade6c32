ecogaze_sources(
  SOURCES agreement.cpp ceiling.cpp density.cpp leave_one_out.cpp levels.cpp
          point_scores.cpp tiles.cpp
  KERNELS agreement_kernel.cpp density_kernel.cpp levels_kernel.cpp others_kernel.cpp
          pixels_kernel.cpp tiles_kernel.cpp summary_kernel.cpp transport_kernel.cpp
  BINDINGS maps.cpp)
