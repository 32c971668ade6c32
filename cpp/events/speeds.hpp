// The gaze's speed at each sample, for any sampling rate and for uneven or repeated times.
#pragma once

#include <complex>

#include "base/dispatch.hpp"
#include "events/samples.hpp"

namespace ecogaze {

// A speed is the distance between the mean positions in the two halves of a window around the
// sample, over the time between them. Each half holds at least one sample, so a window of 0 gives
// the step from the previous time. A window that would leave the stretch is moved inside it. The
// speed is NaN where there is no earlier time. Times closer than `tolerance` count as equal.
// A complex Value gets the velocity, as x + iy.
template <typename Value>
void measure_speeds(const Samples& samples, double window, double tolerance, Value* speeds,
                    int threads);

// The same for one stretch, whose first sample's speed is speeds[0].
ECOGAZE_DECLARE_KERNEL(template <typename Value>
                       void measure_stretch(const Samples& samples, Index begin, Index end,
                                            double half, double tolerance, Value* speeds));

}  // namespace ecogaze
