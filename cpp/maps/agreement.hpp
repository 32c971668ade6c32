// CC, SIM and KL of two maps in one pass, after one pass over each. T and P are float or double.
#pragma once

#include <cmath>
#include <limits>
#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

inline constexpr double kNoScore = std::numeric_limits<double>::quiet_NaN();
// MATLAB's eps, which keeps the MIT benchmark's logarithms finite.
inline constexpr double kEpsilon = 0x1p-52;

// A map that is not finite has a mean that is not.
struct Summary {
  double count, low, high, mean;
  double squares;  // of the distances from the mean, summed

  double range() const { return high - low; }
  double sum_above_low() const { return (mean - low) * count; }
};

struct Agreement {
  double cc, sim, kl;
};

template <typename T>
Summary summarise(std::span<const T> values);

// KL takes negative values for zero.
template <typename P, typename T>
Agreement agreement(std::span<const P> prediction, const Summary& of_prediction,
                    std::span<const T> truth, const Summary& of_truth, bool with_kl);

// How the kernel reads a map: u = (value - low) * to_unit, which runs from 0 to 1.
struct Reading {
  double low, to_unit;
  double centre;    // CC multiplies u - centre
  double to_share;  // SIM compares u * to_share
  double to_mass;   // KL compares value * to_mass
};

struct PairSums {
  double products, overlap, divergence;
};

ECOGAZE_DECLARE_KERNEL(template <typename T> Summary summarise_values(std::span<const T> values));
ECOGAZE_DECLARE_KERNEL(template <typename P, typename T>
                       PairSums sum_pairs(std::span<const P> prediction,
                                          const Reading& of_prediction, std::span<const T> truth,
                                          const Reading& of_truth, bool with_kl));

}  // namespace ecogaze
