// Each observer's own saliency map, of a small picture foveated at their gaze.
#pragma once

#include <span>

#include "base/dispatch.hpp"
#include "model/box.hpp"
#include "model/resemblance.hpp"

namespace ecogaze {

struct Observers {
  Plane<const double> gaze;  // [observer, (x, y)], in cells
  double sigma_x, sigma_y;
};

// `frames` holds three grey frames. Also writes each map's range, which tells whether anything
// moved.
void foveated_space_time(Volume<const float> frames, const Observers& observers,
                         const Resemblance& settings, Volume<float> maps, std::span<float> ranges,
                         int threads);
// `channels` holds one frame's Lab channels.
void foveated_static(Volume<const float> channels, const Observers& observers,
                     const Resemblance& settings, Volume<float> maps, std::span<float> ranges,
                     int threads);

// The smallest box, over all frames, outside which no magnitude is above `faint`; may be empty.
ECOGAZE_DECLARE_KERNEL(Cuboid visible_box(Volume<const float> volume, float faint));

}  // namespace ecogaze
