ecogaze_sources(
  SOURCES distances.cpp features.cpp separable.cpp warp.cpp winners.cpp
  KERNELS distances_kernel.cpp features_kernel.cpp graph_based_kernel.cpp separable_kernel.cpp
          surprise_kernel.cpp warp_kernel.cpp
  BINDINGS saliency.cpp)
