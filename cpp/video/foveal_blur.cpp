#include "video/foveal_blur.hpp"

#include <algorithm>

namespace ecogaze {

template <typename T>
void foveal_blur(std::span<const Raster<T>> planes, const Acuity& acuity, int threads) {
  require(acuity.points.columns == 2, "points must be rows of x, y");
  require(acuity.radius >= 0 && acuity.radius <= 1e6, "radius_px must be from 0 to 1e6");
  require(acuity.growth >= 1e-6 && acuity.growth <= 1, "growth must be from 1e-6 to 1");
  require(acuity.pixel_aspect >= 1e-3 && acuity.pixel_aspect <= 1e3,
          "pixel_aspect is out of range");
  for (const auto& plane : planes) {
    require(plane.channels <= 4, "a picture has at most 4 channels");
    const Index subsampled = std::max(subsampling(planes[0].columns, plane.columns),
                                      subsampling(planes[0].rows, plane.rows));
    ECOGAZE_DISPATCH(blur_plane<T>)(plane, subsampled, acuity, threads);
  }
}

template void foveal_blur(std::span<const Raster<std::uint8_t>>, const Acuity&, int);
template void foveal_blur(std::span<const Raster<float>>, const Acuity&, int);

}  // namespace ecogaze
