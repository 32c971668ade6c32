#include "model/foveation.hpp"

#include <vector>

#include "base/threads.hpp"

namespace ecogaze {

void foveate(Volume<const float> image, const Fovea& fovea, Volume<float> foveated, int threads) {
  require(fovea.sigma_x > 0 && fovea.sigma_y > 0, "the fovea's sigma must be above 0");
  const Index rows = image.frames, columns = image.rows, channels = image.columns;
  std::vector<float> down(rows), across(columns), per_value(columns * channels);
  ECOGAZE_DISPATCH(foveal_weights)(fovea.y, fovea.sigma_y, rows, down.data());
  ECOGAZE_DISPATCH(foveal_weights)(fovea.x, fovea.sigma_x, columns, across.data());
  for (Index i = 0; i < columns * channels; ++i) per_value[i] = across[i / channels];

  constexpr Index kBand = 64;
  parallel_for((rows + kBand - 1) / kBand, threads, [&](Index band) {
    for (Index r = band * kBand; r < std::min(rows, (band + 1) * kBand); ++r) {
      ECOGAZE_DISPATCH(weigh_row)
      (image[r].data, per_value.data(), down[r], columns * channels, foveated[r].data);
    }
  });
}

}  // namespace ecogaze
