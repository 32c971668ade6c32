#include "maps/agreement.hpp"

#include <algorithm>

#include "base/denormals.hpp"

namespace ecogaze {
namespace {

Reading reading_of(const Summary& map) {
  const double to_mass = map.mean > 0 ? 1 / (map.mean * map.count) : 0;
  if (map.range() == 0) return {map.low, 0, 0, 0, to_mass};
  return {map.low, 1 / map.range(), (map.mean - map.low) / map.range(),
          map.range() / map.sum_above_low(), to_mass};
}

}  // namespace

template <typename T>
Summary summarise(std::span<const T> values) {
  require(!values.empty(), "a map cannot be empty");
  return ECOGAZE_DISPATCH(summarise_values<T>)(values);
}

template <typename P, typename T>
Agreement agreement(std::span<const P> prediction, const Summary& of_prediction,
                    std::span<const T> truth, const Summary& of_truth, bool with_kl) {
  require(prediction.size() == truth.size(), "the maps must have one size");
  const FlushDenormals flushing;
// A macro argument cannot hold a comma.
#define ECOGAZE_FOR_BOTH_TYPES sum_pairs<P, T>
  const PairSums sums = ECOGAZE_DISPATCH(ECOGAZE_FOR_BOTH_TYPES)(
      prediction, reading_of(of_prediction), truth, reading_of(of_truth), with_kl);
  const double kl = with_kl && of_truth.mean > 0 ? sums.divergence : kNoScore;
  const double ranges = of_prediction.range() * of_truth.range();
  if (ranges == 0) return {kNoScore, kNoScore, kl};
  const double cc = sums.products * ranges / std::sqrt(of_prediction.squares * of_truth.squares);
  return {std::clamp(cc, -1.0, 1.0), std::min(sums.overlap, 1.0), kl};
}

template Summary summarise(std::span<const float>);
template Summary summarise(std::span<const double>);
#define ECOGAZE_AGREEMENT(P, T)                                                        \
  template Agreement agreement(std::span<const P>, const Summary&, std::span<const T>, \
                               const Summary&, bool)
ECOGAZE_AGREEMENT(float, float);
ECOGAZE_AGREEMENT(float, double);
ECOGAZE_AGREEMENT(double, float);
ECOGAZE_AGREEMENT(double, double);

}  // namespace ecogaze
