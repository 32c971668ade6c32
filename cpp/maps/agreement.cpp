#include "maps/agreement.hpp"

#include <algorithm>

#include "base/denormals.hpp"

namespace ecogaze {
namespace {

Reading reading_of(const Summary& map) {
  const double to_mass = map.mean > 0 ? 1 / (map.mean * map.count) : 0;
  if (map.range() == 0) return {map.low, 0, 0, 0, to_mass};
  const double to_unit = static_cast<float>(1 / map.range());  // just as the kernel will have it
  return {map.low, to_unit, (map.mean - map.low) * to_unit, 1 / (to_unit * map.sum_above_low()),
          to_mass};
}

template <typename T>
Plane<const T> part_of(Plane<const T> map, Index, const Box& box) {
  return {&map(box.top, box.left), box.rows, map.columns};
}

Plane<const float> part_of(const TiledMap* map, Index number, const Box&) {
  return map->tile_or_zeros(number).plane();
}

Tiling tiling_of(const AnyMap& map) {
  if (const auto* tiled = std::get_if<const TiledMap*>(&map)) return **tiled;
  if (const auto* floats = std::get_if<Plane<const float>>(&map))
    return {floats->columns, floats->rows};
  return {std::get<Plane<const double>>(map).columns, std::get<Plane<const double>>(map).rows};
}

template <typename P, typename T>
Piece<P, T> piece_of(Plane<const P> prediction, Plane<const T> truth, const Box& box) {
  return {prediction.data, prediction.columns, truth.data, truth.columns, box.columns, box.rows};
}

// Tiles that the truth lacks are left out.
template <typename Prediction, typename Truth>
auto pieces_of(Prediction prediction, Truth truth, const Tiling& tiling) {
  const auto piece = [&](Index number, const Box& box) {
    return piece_of(part_of(prediction, number, box), part_of(truth, number, box), box);
  };
  std::vector<decltype(piece(0, {}))> pieces;
  if constexpr (std::is_pointer_v<Prediction> || std::is_pointer_v<Truth>) {
    pieces.reserve(tiling.count());
    tiling.for_each([&](Index number, const Box& box) {
      if constexpr (std::is_pointer_v<Truth>) {
        if (!truth->tiles[number]) return;
      }
      pieces.push_back(piece(number, box));
    });
  } else {
    pieces.push_back(piece(0, {0, 0, truth.size(), 1}));
  }
  return pieces;
}

template <typename P, typename T>
PairSums sums_of(const std::vector<Piece<P, T>>& pieces, const Reading& of_prediction,
                 const Reading& of_truth, WantedSums wanted) {
// A macro argument cannot hold a comma.
#define ECOGAZE_FOR_BOTH_TYPES sum_pairs<P, T>
  return ECOGAZE_DISPATCH(ECOGAZE_FOR_BOTH_TYPES)(pieces, of_prediction, of_truth, wanted);
}

// `products` are of the distances from the means.
Agreement agreement_of(const Summary& one, const Summary& other, double products, double overlap,
                       double kl) {
  if (one.range() == 0 || other.range() == 0) return {kNoScore, kNoScore, kl};
  const double cc = products / std::sqrt(one.squares * other.squares);
  return {std::clamp(cc, -1.0, 1.0), std::min(overlap, 1.0), kl};
}

bool has_empty_tiles(const TiledMap* map) {
  return std::ranges::find(map->tiles, nullptr) != map->tiles.end();
}

void require_one_size(const Tiling& one, const Tiling& other) {
  require(one.columns == other.columns && one.rows == other.rows, "the maps must have one size");
}

}  // namespace

Agreement agreement(const AnyMap& prediction, const Summary& of_prediction, const AnyMap& truth,
                    const Summary& of_truth, bool with_kl, double uniform_share) {
  const Tiling tiling = tiling_of(truth);
  require_one_size(tiling_of(prediction), tiling);
  Reading predicted = reading_of(of_prediction), actual = reading_of(of_truth);
  predicted.to_mass *= 1 - uniform_share;
  predicted.floor = uniform_share / of_prediction.count;
  // CC needs only one of the maps centred, and then the truth's zeros add to none of the sums.
  const auto* tiled = std::get_if<const TiledMap*>(&truth);
  double for_rounding = 0;  // of the prediction's centre to float32
  if (tiled && has_empty_tiles(*tiled)) {
    for_rounding =
        (static_cast<float>(predicted.centre) - predicted.centre) * actual.centre * of_truth.count;
    actual.centre = 0;
  }
  const FlushDenormals flushing;
  const auto sum = [&](auto p, auto t) {
    return sums_of(pieces_of(p, t, tiling), predicted, actual,
                   with_kl ? WantedSums::all : WantedSums::without_kl);
  };
  const PairSums sums = std::visit(sum, prediction, truth);
  const double kl = with_kl && of_truth.mean > 0 ? sums.divergence : kNoScore;
  const double products = (sums.products + for_rounding) / (predicted.to_unit * actual.to_unit);
  return agreement_of(of_prediction, of_truth, products, sums.overlap, kl);
}

double divergence(const TiledMap& prediction, const TiledMap& truth, const TiledMap* rest) {
  require_one_size(prediction, truth);
  std::vector<Piece<float, float>> pieces;
  double alike = 0;  // the truth's sum where the maps are equal, and so have one ratio
  truth.for_each([&](Index number, const Box& box) {
    if (!truth.tiles[number]) return;
    if (rest && !rest->tiles[number]) {
      alike += truth.tiles[number]->sum;
    } else {
      pieces.push_back(
          piece_of(part_of(&prediction, number, box), part_of(&truth, number, box), box));
    }
  });
  const Reading predicted = reading_of(prediction.summary), actual = reading_of(truth.summary);
  const FlushDenormals flushing;
  return sums_of(pieces, predicted, actual, WantedSums::only_kl).divergence +
         alike * actual.to_mass * std::log(actual.to_mass / predicted.to_mass);
}

std::vector<Agreement> agreements(std::span<const TiledMap* const> maps) {
  for (const TiledMap* map : maps) require_one_size(*map, *maps[0]);
  const bool start_at_zero =
      std::ranges::all_of(maps, [](auto map) { return map->summary.low == 0; });
  const FlushDenormals flushing;
  std::vector<PairSums> sums;
  if (start_at_zero && maps.size() > 1) sums = ECOGAZE_DISPATCH(sum_all_pairs)(maps);
  std::vector<Agreement> found;
  for (std::size_t a = 0; a < maps.size(); ++a) {
    for (std::size_t b = a + 1; b < maps.size(); ++b) {
      const Summary &one = maps[a]->summary, &other = maps[b]->summary;
      if (start_at_zero) {
        const PairSums& own = sums[found.size()];
        const double products = own.products - one.mean * other.mean * one.count;
        found.push_back(agreement_of(one, other, products, own.overlap, kNoScore));
      } else {
        found.push_back(agreement(maps[a], one, maps[b], other, false, 0));
      }
    }
  }
  return found;
}

}  // namespace ecogaze
