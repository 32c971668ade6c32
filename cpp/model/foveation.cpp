#include "model/foveation.hpp"

#include <vector>

#include "base/threads.hpp"

namespace ecogaze {

template <typename T>
void foveate(Volume<const T> pictures, Index channels, const Fovea& fovea, Volume<float> foveated,
             int threads) {
  require(fovea.sigma_x > 0 && fovea.sigma_y > 0, "the fovea's sigma must be above 0");
  require(channels > 0 && pictures.columns % channels == 0, "rows must hold whole cells");
  const Index rows = pictures.rows, columns = pictures.columns / channels;
  std::vector<float> down(rows), across(pictures.columns);
  ECOGAZE_DISPATCH(foveal_weights)(fovea.y, fovea.sigma_y, rows, down.data());
  ECOGAZE_DISPATCH(foveal_weights)(fovea.x, fovea.sigma_x, columns, across.data());
  for (Index c = columns - 1; c >= 0 && channels > 1; --c) {
    std::fill_n(&across[c * channels], channels, float{across[c]});
  }

  constexpr Index kBandRows = 64;
  const Index bands = (rows + kBandRows - 1) / kBandRows;
  parallel_for(pictures.frames * bands, threads, [&](Index task) {
    const Index frame = task / bands, top = task % bands * kBandRows;
    const Plane<const T> band{pictures[frame].row(top), std::min(kBandRows, rows - top),
                              pictures.columns};
    ECOGAZE_DISPATCH(weigh<T>)(band, &down[top], across.data(), foveated[frame].row(top));
  });
}

template void foveate(Volume<const float>, Index, const Fovea&, Volume<float>, int);
template void foveate(Volume<const std::uint8_t>, Index, const Fovea&, Volume<float>, int);

}  // namespace ecogaze
