// Winner-take-all with inhibition of return.
#pragma once

#include "base/views.hpp"

namespace ecogaze {

// Moves each row (x, y) of `gaze` to the centre of the highest cell that is more than `radius` from
// all of that observer's `inhibited` places, [observer, place, xy] with NaN for none. Of equal
// cells the nearest wins, and gaze stays if no cell is above the map's lowest. The map covers a
// frame of `width` by `height`.
void take_winners(Plane<const float> map, double width, double height,
                  Volume<const double> inhibited, double radius, Plane<double> gaze);

}  // namespace ecogaze
