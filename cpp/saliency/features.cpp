#include "saliency/features.hpp"

#include <algorithm>
#include <vector>

namespace ecogaze {

void opponent_channels(Volume<const float> rgb, Volume<float> channels) {
  require(rgb.columns == 3, "the picture must be [row, column, RGB]");
  ECOGAZE_DISPATCH(split_opponents)(rgb, channels);
}

void early_features(Volume<const float> channels, const Volume<const float>* earlier,
                    Volume<float> features) {
  using namespace feature;
  require(channels.frames == kOrientation && channels.size() > 0, "three channels are needed");
  require(!earlier || (earlier->frames == kCount && earlier->rows == channels.rows &&
                       earlier->columns == channels.columns),
          "the earlier features have another size");
  std::copy_n(channels.data, channels.size(), features.data);
  const Volume<float> energy{features[kOrientation].data, kDirections, features.rows,
                             features.columns};
  ECOGAZE_DISPATCH(oriented_energy)(channels[kIntensity], energy);
  if (earlier) {
    ECOGAZE_DISPATCH(temporal_features)(*earlier, features);
  } else {
    std::fill(features[kFlicker].data, features.data + features.size(), 0.f);
  }
}

void centre_surround(Volume<const float> centre, Volume<const float> surround,
                     const SeparableFilter& enlarge, const SeparableFilter& shrink, bool normalised,
                     Volume<float> contrast) {
  // A map that stays under one grey level is not stretched to the height of the others.
  constexpr float kFloor = 1;
  require(centre.frames == surround.frames, "centre and surround must have the same features");
  std::vector<float> cells(centre.rows * centre.columns);
  const Plane<float> map{cells.data(), centre.rows, centre.columns};
  for (Index i = 0; i < centre.frames; ++i) {
    enlarge.apply(surround[i], map);
    ECOGAZE_DISPATCH(contrast_with)(centre[i].data, cells);
    shrink.apply(map, contrast[i]);
    if (!normalised) continue;
    const float weight = ECOGAZE_DISPATCH(peak_weight)(map, kFloor);
    for (float& value : std::span(contrast[i].data, contrast[i].size())) value *= weight;
  }
}

}  // namespace ecogaze
