#include "areas/shapes.hpp"

namespace ecogaze::ECOGAZE_PATH {

Index mark_still_box(const Probes& probes, const double* time, Index first, Leg leg) {
  constexpr Index kBlock = 64;
  const double *x = probes.x.data(), *y = probes.y.data();
  const Index end = probes.size();
  for (; first + kBlock <= end && leg.holds(time[first + kBlock - 1]); first += kBlock) {
    std::uint8_t marks[kBlock], all_own = 1;
    for (Index i = 0; i < kBlock; ++i) {
      marks[i] = leg.sides.hold(x[first + i], y[first + i]);
      all_own &= leg.holds(time[first + i]);
    }
    if (!all_own) break;
    auto* flags = reinterpret_cast<std::uint8_t*>(&probes.inside[first]);
    for (Index i = 0; i < kBlock; ++i) flags[i] |= marks[i];
  }
  return first;
}

}  // namespace ecogaze::ECOGAZE_PATH
