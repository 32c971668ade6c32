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
  Index masses = 0;  // the vectors that hold any of the truth's
};

// Sums mass * log(mass / predicted) over a run. A logarithm is a long chain of steps, so each
// step is taken for the whole run before the next, which lets the processor overlap the chains.
class Divergence {
 public:
  // `predicted` is at least kEpsilon. The benchmark also adds that to the quotient, which changes
  // the whole sum by less than kEpsilon.
  ECOGAZE_INLINE void put(Index place, Floats mass, Floats predicted) {
    masses_[place] = mass, others_[place] = predicted;
  }

  ECOGAZE_INLINE Floats sum(Index count) {
    constexpr float kSeries[] = {2, 2 / 3.f, 2 / 5.f, 2 / 7.f, 2 / 9.f};
    Floats powers{}, rests{};
    for (Index i = 0; i < count; ++i) {
      const Floats above = masses_[i] + 0x1p-100f;
      // A power of two that leaves the quotient near 1.
      const Ints power = ((Ints)above + (1 << 22) - (Ints)others_[i]) & -(1 << 23);
      const Floats below = (Floats)((Ints)others_[i] + power);
      others_[i] = (above - below) / (above + below);
      powers += masses_[i] * convert<Floats>(power);
    }
    for (Index i = 0; i < count; ++i) {
      rests += masses_[i] * others_[i] * polynomial(others_[i] * others_[i], kSeries);
    }
    return powers * (0.693147181f * 0x1p-23f) + rests;
  }

 private:
  static constexpr Index kMost = std::max(kRun, Tile::kCells) / kLanes;
  Floats masses_[kMost], others_[kMost];
};

ECOGAZE_INLINE Floats not_negative(Floats values) { return (Floats)max((Ints)values, Ints{}); }

// Lanes in which `counted` is 0 add nothing.
template <WantedSums kWanted, typename P, typename T>
ECOGAZE_INLINE void add_pairs(const P* prediction, const Reading& p, const T* truth,
                              const Reading& t, Floats counted, RunSums& sums,
                              Divergence& divergence) {
  if constexpr (kWanted != WantedSums::only_kl) {
    const Floats a = load_scaled(prediction, p.low, p.to_unit),
                 b = load_scaled(truth, t.low, t.to_unit);
    sums.products += (a - float(p.centre)) * (b - float(t.centre)) * counted;
    sums.overlap += min(a * float(p.to_share), b * float(t.to_share)) * counted;
  }
  if constexpr (kWanted != WantedSums::without_kl) {
    const Floats mass = not_negative(load_scaled(truth, 0, t.to_mass)) * counted;
    const Floats expected = not_negative(load_scaled(prediction, 0, p.to_mass));
    divergence.put(sums.masses, mass, expected + float(p.floor + kEpsilon));
    sums.masses += any(mass > 0);
  }
}

template <WantedSums kWanted, typename P, typename T>
ECOGAZE_INLINE void add_run(const P* prediction, const Reading& p, const T* truth, const Reading& t,
                            Index count, RunSums& sums, Divergence& divergence) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    add_pairs<kWanted>(prediction + i, p, truth + i, t, splat(1.f), sums, divergence);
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
  add_pairs<kWanted>(last_predicted, p, last_true, t, counted, sums, divergence);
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

template <WantedSums kWanted, typename P, typename T>
PairSums sum_pieces(std::span<const Piece<P, T>> pieces, Reading p, Reading t) {
  Totals totals;
  Divergence divergence;
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const Piece<P, T> piece = pieces[k], next = pieces[std::min(k + 1, pieces.size() - 1)];
    for (Index first = 0; first < piece.columns; first += kRun) {
      RunSums sums;
      for (Index r = 0; r < piece.rows; ++r) {
        const P* prediction = piece.prediction + r * piece.prediction_stride + first;
        const T* truth = piece.truth + r * piece.truth_stride + first;
        if (piece.columns != Tile::kColumns) {
          add_run<kWanted>(prediction, p, truth, t, std::min(kRun, piece.columns - first), sums,
                           divergence);
          continue;
        }
        // Tiles lie apart in memory, so the processor cannot foresee the next.
        for (Index c = 0; c < Tile::kColumns && r < next.rows; c += 16) {
          __builtin_prefetch(next.prediction + r * next.prediction_stride + c);
          __builtin_prefetch(next.truth + r * next.truth_stride + c);
        }
        add_run<kWanted>(prediction, p, truth, t, Tile::kColumns, sums, divergence);
      }
      sums.divergence = divergence.sum(sums.masses);
      totals.add(sums);
    }
  }
  return totals.sums();
}

// The overlap is in the units of `other`.
ECOGAZE_INLINE RunSums compare_tiles(const Tile& one, const Tile& other, float to_other) {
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

template <typename P, typename T>
PairSums sum_pairs(std::span<const Piece<P, T>> pieces, const Reading& of_prediction,
                   const Reading& of_truth, WantedSums wanted) {
  const auto sum = wanted == WantedSums::all       ? sum_pieces<WantedSums::all, P, T>
                   : wanted == WantedSums::only_kl ? sum_pieces<WantedSums::only_kl, P, T>
                                                   : sum_pieces<WantedSums::without_kl, P, T>;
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
      if (one && other) pair.totals.add(compare_tiles(*one, *other, pair.to_other));
    }
  }
  std::vector<PairSums> found;
  for (const Pair& pair : pairs) {
    found.push_back(pair.totals.sums());
    found.back().overlap /= pair.other->summary.sum_above_low();
  }
  return found;
}

#define ECOGAZE_SUM_PAIRS(P, T)                                                             \
  template PairSums sum_pairs(std::span<const Piece<P, T>>, const Reading&, const Reading&, \
                              WantedSums)
ECOGAZE_SUM_PAIRS(float, float);
ECOGAZE_SUM_PAIRS(float, double);
ECOGAZE_SUM_PAIRS(double, float);
ECOGAZE_SUM_PAIRS(double, double);

}  // namespace ecogaze::ECOGAZE_PATH
