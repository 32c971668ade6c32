#include <algorithm>

#include "maps/agreement.hpp"
#include "maps/lanes.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Sums in float32 are handed to float64 this often, before they lose digits.
constexpr Index kRun = 32 * kLanes;

// (value - low) * scale. Doubles are narrowed last, so that a large offset costs no digits.
template <typename T>
ECOGAZE_INLINE Floats load_scaled(const T* from, double low, double scale) {
  Vector<T, kLanes> values;
  std::memcpy(&values, from, sizeof values);
  return __builtin_convertvector((values - static_cast<T>(low)) * static_cast<T>(scale), Floats);
}

struct RunSums {
  Floats products{}, overlap{}, divergence{};
};

// Lanes in which `counted` is 0 add nothing.
template <bool kWithKl, typename P, typename T>
ECOGAZE_INLINE void add_pairs(const P* prediction, const Reading& p, const T* truth,
                              const Reading& t, Floats counted, RunSums& sums) {
  const Floats a = load_scaled(prediction, p.low, p.to_unit);
  const Floats b = load_scaled(truth, t.low, t.to_unit);
  sums.products += (a - float(p.centre)) * (b - float(t.centre)) * counted;
  sums.overlap += min(a * float(p.to_share), b * float(t.to_share)) * counted;
  if constexpr (kWithKl) {
    const Floats mass = max(load_scaled(truth, 0, t.to_mass), Floats{}) * counted;
    if (!any(mass > 0)) return;
    const Floats predicted = max(load_scaled(prediction, 0, p.to_mass), Floats{});
    sums.divergence += mass * log(float(kEpsilon) + mass / (predicted + float(kEpsilon)));
  }
}

template <bool kWithKl, typename P, typename T>
PairSums sum_runs(const P* prediction, Reading p, const T* truth, Reading t, Index count) {
  Vector<double, kLanes> products{}, overlap{}, divergence{};
  for (Index first = 0; first < count; first += kRun) {
    const Index end = std::min(first + kRun, count);
    RunSums sums;
    Index i = first;
    for (; i + kLanes <= end; i += kLanes) {
      add_pairs<kWithKl>(prediction + i, p, truth + i, t, splat(1.f), sums);
    }
    if (i < end) {
      P last_predicted[kLanes];
      T last_true[kLanes];
      Floats counted;
      for (Index lane = 0; lane < kLanes; ++lane) {
        last_predicted[lane] = prediction[std::min(i + lane, end - 1)];
        last_true[lane] = truth[std::min(i + lane, end - 1)];
        counted[lane] = i + lane < end;
      }
      add_pairs<kWithKl>(last_predicted, p, last_true, t, counted, sums);
    }
    products += __builtin_convertvector(sums.products, decltype(products));
    overlap += __builtin_convertvector(sums.overlap, decltype(overlap));
    divergence += __builtin_convertvector(sums.divergence, decltype(divergence));
  }
  PairSums total{};
  for (int lane = 0; lane < kLanes; ++lane) {
    total.products += products[lane];
    total.overlap += overlap[lane];
    total.divergence += divergence[lane];
  }
  return total;
}

}  // namespace

template <typename T>
Summary summarise_values(std::span<const T> values) {
  constexpr Index kParts = 4, kStep = kParts * kDoubleLanes, kWidth = kVectorBytes / sizeof(T);
  // Measured from one of the values, so that a large offset does not drown the squares.
  const T origin = values[0];
  Vector<T> low = splat(origin), high = low;
  Doubles sums[kParts] = {}, squares[kParts] = {};
  const auto add = [&](const T* step) __attribute__((always_inline)) {
    for (Index i = 0; i < kStep; i += kWidth) {
      low = min(low, load(step + i));
      high = max(high, load(step + i));
    }
#pragma GCC unroll 4
    for (Index part = 0; part < kParts; ++part) {
      const Doubles offsets = load_doubles(step + part * kDoubleLanes) - double{origin};
      sums[part] += offsets;
      squares[part] += offsets * offsets;
    }
  };
  const Index whole = std::ssize(values) / kStep * kStep;
  for (Index i = 0; i < whole; i += kStep) add(&values[i]);
  T rest[kStep];
  std::fill(std::copy(values.begin() + whole, values.end(), rest), rest + kStep, origin);
  add(rest);
  const double count = static_cast<double>(values.size());
  const double sum = sum_of(sums[0] + sums[1] + sums[2] + sums[3]);
  const double square = sum_of(squares[0] + squares[1] + squares[2] + squares[3]);
  return {count, min_of(low), max_of(high), origin + sum / count, square - sum * sum / count};
}

template <typename P, typename T>
PairSums sum_pairs(std::span<const P> prediction, const Reading& of_prediction,
                   std::span<const T> truth, const Reading& of_truth, bool with_kl) {
  const auto sum = with_kl ? sum_runs<true, P, T> : sum_runs<false, P, T>;
  return sum(prediction.data(), of_prediction, truth.data(), of_truth, std::ssize(truth));
}

template Summary summarise_values(std::span<const float>);
template Summary summarise_values(std::span<const double>);
#define ECOGAZE_SUM_PAIRS(P, T)                                                       \
  template PairSums sum_pairs(std::span<const P>, const Reading&, std::span<const T>, \
                              const Reading&, bool)
ECOGAZE_SUM_PAIRS(float, float);
ECOGAZE_SUM_PAIRS(float, double);
ECOGAZE_SUM_PAIRS(double, float);
ECOGAZE_SUM_PAIRS(double, double);

}  // namespace ecogaze::ECOGAZE_PATH
