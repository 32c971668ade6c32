// CC, SIM and KL of two maps in one pass, after one pass over each. T and P are float or double.
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <variant>

#include "base/dispatch.hpp"
#include "maps/tiles.hpp"

namespace ecogaze {

inline constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();
// MATLAB's eps, which keeps the MIT benchmark's logarithms finite.
inline constexpr double kEpsilon = 0x1p-52;

struct Agreement {
  double cc, sim, kl;
};

using AnyMap = std::variant<Plane<const float>, Plane<const double>, const TiledMap*>;

// KL takes negative values for zero, and mixes the prediction with `uniform_share` of a uniform
// map.
Agreement agreement(const AnyMap& prediction, const Summary& of_prediction, const AnyMap& truth,
                    const Summary& of_truth, bool with_kl, double uniform_share);

// Just the KL of `agreement`. `rest`, if given, is what the prediction has beyond the truth.
double divergence(const TiledMap& prediction, const TiledMap& truth, const TiledMap* rest);

// Without KL, for each map against each later one. It reads each map once, not once for each pair.
std::vector<Agreement> agreements(std::span<const TiledMap* const> maps);

// How the kernel reads a map: u = (value - low) * to_unit, which runs from 0 to 1.
struct Reading {
  double low, to_unit;
  double centre;    // CC multiplies u - centre
  double to_share;  // SIM compares u * to_share
  double to_mass;   // KL compares value * to_mass + floor
  double floor = 0;
};

// The same rectangle of two maps, in each of which a row is `stride` values after the one above.
// One with several rows is no larger than a tile.
template <typename P, typename T>
struct Piece {
  const P* prediction;
  Index prediction_stride;
  const T* truth;
  Index truth_stride, columns, rows;
};

enum class WantedSums { all, without_kl, only_kl };

struct PairSums {
  double products, overlap, divergence;
};

ECOGAZE_DECLARE_KERNEL(template <typename P, typename T>
                       PairSums sum_pairs(std::span<const Piece<P, T>> pieces,
                                          const Reading& of_prediction, const Reading& of_truth,
                                          WantedSums wanted));
// For maps whose low is 0: each pair's plain products, and the overlap of their shares.
ECOGAZE_DECLARE_KERNEL(std::vector<PairSums> sum_all_pairs(std::span<const TiledMap* const> maps));

}  // namespace ecogaze
