ecogaze_sources(
  SOURCES
    draws.cpp ellipse.cpp foveated_saliency.cpp foveation.cpp labels.cpp patches.cpp points.cpp
    resemblance.cpp stable.cpp
  KERNELS
    ellipse_kernel.cpp foveated_saliency_kernel.cpp foveation_kernel.cpp labels_kernel.cpp
    patches_kernel.cpp space_time_kernel.cpp stable_kernel.cpp static_kernel.cpp summary_kernel.cpp
  BINDINGS model.cpp)
