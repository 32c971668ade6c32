// Saliency by self-resemblance of local steering kernels (Seo & Milanfar 2009).
#pragma once

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

struct Resemblance {
  float sensitivity;  // exponent of the gradients' strength in a kernel's size
  float smoothing;    // width of a steering kernel, in cells
  float falloff;      // how soon two features stop resembling each other
};

// Each measure's value where nothing stands out, and how far around a cell it looks.
inline constexpr float kSpaceTimeFloor = 1.f / 27, kStaticFloor = 1.f / 25;
inline constexpr Index kSpaceTimeReach = 4, kStaticReach = 6;

// The maps of as many frames as `maps` has, from `first_frame` on.
void self_resemblance(Volume<const float> volume, const Resemblance& settings, Index first_frame,
                      Volume<float> maps, int threads);
// `channels` is [channel, row, column].
void static_self_resemblance(Volume<const float> channels, const Resemblance& settings,
                             Plane<float> map, int threads);

// The same on one thread, for input small enough that its scratch fields stay in cache.
ECOGAZE_DECLARE_KERNEL(void space_time_tile(Volume<const float> volume, const Resemblance& settings,
                                            Index first_frame, Volume<float> maps));
ECOGAZE_DECLARE_KERNEL(void static_tile(Volume<const float> channels, const Resemblance& settings,
                                        Plane<float> map));

}  // namespace ecogaze
