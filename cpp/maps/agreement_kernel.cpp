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

// Sums mass * log(mass / predicted). Each logarithm is a long chain of steps, so it is begun for a
// run of vectors and finished afterwards, which lets the processor overlap them.
class Divergence {
 public:
  // `predicted` is at least kEpsilon. The benchmark also adds that to the quotient, which changes
  // the whole sum by less than kEpsilon.
  ECOGAZE_INLINE void add(Floats mass, Floats predicted) {
    const Floats above = max(mass, splat(0x1p-100f));
    // A power of two that leaves the quotient near 1.
    const Ints power = ((Ints)above - (Ints)predicted + (1 << 22)) >> 23;
    const Floats below = (Floats)((Ints)predicted + power * (1 << 23));
    begun_[count_++] = {mass, power, (above - below) / (above + below)};
  }

  ECOGAZE_INLINE Floats finish() {
    constexpr float kSeries[] = {2, 2 / 3.f, 2 / 5.f, 2 / 7.f, 2 / 9.f};
    Floats powers{}, rests{};
    for (const Begun& each : std::span(begun_, count_)) {
      powers += each.mass * convert<Floats>(each.power);
      rests += each.mass * each.ratio * polynomial(each.ratio * each.ratio, kSeries);
    }
    count_ = 0;
    return powers * 0.693147181f + rests;
  }

 private:
  struct Begun {
    Floats mass;
    Ints power;
    Floats ratio;
  };

  Begun begun_[std::max(kRun, Tile::kCells) / kLanes];
  Index count_ = 0;
};

// Lanes in which `counted` is 0 add nothing.
template <bool kWithKl, typename P, typename T>
ECOGAZE_INLINE void add_pairs(const P* prediction, const Reading& p, const T* truth,
                              const Reading& t, Floats counted, RunSums& sums,
                              Divergence& divergence) {
  const Floats a = load_scaled(prediction, p.low, p.to_unit);
  const Floats b = load_scaled(truth, t.low, t.to_unit);
  sums.products += (a - float(p.centre)) * (b - float(t.centre)) * counted;
  sums.overlap += min(a * float(p.to_share), b * float(t.to_share)) * counted;
  if constexpr (kWithKl) {
    const Floats mass = max(load_scaled(truth, 0, t.to_mass), Floats{}) * counted;
    if (!any(mass > 0)) return;
    const Floats predicted = max(load_scaled(prediction, 0, p.to_mass), Floats{});
    divergence.add(mass, predicted + float(p.floor + kEpsilon));
  }
}

template <bool kWithKl, typename P, typename T>
ECOGAZE_INLINE void add_run(const P* prediction, const Reading& p, const T* truth, const Reading& t,
                            Index count, RunSums& sums, Divergence& divergence) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    add_pairs<kWithKl>(prediction + i, p, truth + i, t, splat(1.f), sums, divergence);
  }
  if (i == count) return;
  P last_predicted[kLanes];
  T last_true[kLanes];
  Floats counted;
  for (Index lane = 0; lane < kLanes; ++lane) {
    last_predicted[lane] = prediction[std::min(i + lane, count - 1)];
    last_true[lane] = truth[std::min(i + lane, count - 1)];
    counted[lane] = i + lane < count;
  }
  add_pairs<kWithKl>(last_predicted, p, last_true, t, counted, sums, divergence);
}

struct Totals {
  Doubles products{}, overlap{}, divergence{};

  ECOGAZE_INLINE void add(const RunSums& sums) {
    products += widened(sums.products), overlap += widened(sums.overlap);
    divergence += widened(sums.divergence);
  }
  ECOGAZE_INLINE PairSums sums() const {
    return {sum_of(products), sum_of(overlap), sum_of(divergence)};
  }

 private:
  ECOGAZE_INLINE static Doubles widened(Floats values) {
    float lanes[kLanes];
    store(lanes, values);
    return load_doubles(lanes) + load_doubles(lanes + kDoubleLanes);
  }
};

template <bool kWithKl, typename P, typename T>
PairSums sum_pieces(std::span<const Piece<P, T>> pieces, Reading p, Reading t) {
  Totals totals;
  Divergence divergence;
  for (const Piece<P, T>& piece : pieces) {
    for (Index first = 0; first < piece.columns; first += kRun) {
      RunSums sums;
      for (Index r = 0; r < piece.rows; ++r) {
        add_run<kWithKl>(piece.prediction + r * piece.prediction_stride + first, p,
                         piece.truth + r * piece.truth_stride + first, t,
                         std::min(kRun, piece.columns - first), sums, divergence);
      }
      sums.divergence = divergence.finish();
      totals.add(sums);
    }
  }
  return totals.sums();
}

// The overlap is in the units of `other`.
ECOGAZE_INLINE RunSums sum_tiles(const Tile& one, const Tile& other, float to_other) {
  RunSums parts[4];
  for (Index i = 0; i < Tile::kCells; i += 4 * kLanes) {
#pragma GCC unroll 4
    for (Index k = 0; k < 4; ++k) {
      const Floats a = load(one.values + i + k * kLanes), b = load(other.values + i + k * kLanes);
      parts[k].products += a * b, parts[k].overlap += min(a * to_other, b);
    }
  }
  for (Index k = 1; k < 4; ++k) {
    parts[0].products += parts[k].products, parts[0].overlap += parts[k].overlap;
  }
  return parts[0];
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
PairSums sum_pairs(std::span<const Piece<P, T>> pieces, const Reading& of_prediction,
                   const Reading& of_truth, bool with_kl) {
  const auto sum = with_kl ? sum_pieces<true, P, T> : sum_pieces<false, P, T>;
  return sum(pieces, of_prediction, of_truth);
}

std::vector<PairSums> sum_all_pairs(std::span<const TiledMap* const> maps) {
  struct Pair {
    const TiledMap *one, *other;
    float to_other;
    Totals totals;
  };
  std::vector<Pair> pairs;
  for (auto one = maps.begin(); one != maps.end(); ++one) {
    for (auto other = one + 1; other != maps.end(); ++other) {
      const double ratio = (*other)->summary.mean / (*one)->summary.mean;
      pairs.push_back({*one, *other, static_cast<float>(ratio), {}});
    }
  }
  for (Index number = 0; number < maps[0]->count(); ++number) {
    for (Pair& pair : pairs) {
      const Tile *one = pair.one->tiles[number], *other = pair.other->tiles[number];
      if (one && other) pair.totals.add(sum_tiles(*one, *other, pair.to_other));
    }
  }
  std::vector<PairSums> found;
  for (const Pair& pair : pairs) {
    found.push_back(pair.totals.sums());
    found.back().overlap /= pair.other->summary.sum_above_low();
  }
  return found;
}

template Summary summarise_values(std::span<const float>);
template Summary summarise_values(std::span<const double>);
#define ECOGAZE_SUM_PAIRS(P, T) \
  template PairSums sum_pairs(std::span<const Piece<P, T>>, const Reading&, const Reading&, bool)
ECOGAZE_SUM_PAIRS(float, float);
ECOGAZE_SUM_PAIRS(float, double);
ECOGAZE_SUM_PAIRS(double, float);
ECOGAZE_SUM_PAIRS(double, double);

}  // namespace ecogaze::ECOGAZE_PATH
