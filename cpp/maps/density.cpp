#include "maps/density.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/denormals.hpp"
#include "maps/agreement.hpp"

namespace ecogaze {
namespace {

constexpr Index kLongestSide = 1 << 15;

Index radius_of(Index columns, Index rows, double sigma) {
  require(std::min(columns, rows) > 0 && std::max(columns, rows) <= kLongestSide,
          "the frame's size is out of range");
  require(sigma > 0, "sigma must be above 0");
  return static_cast<Index>(std::min<double>(3 * sigma + 1e-9, std::max(columns, rows)));
}

// How much of the bell stays on an axis of this length, from each place on it.
std::vector<double> masses_along(Index length, const float* peak, Index radius) {
  std::vector<double> one_side(radius + 1), masses(length);
  for (Index d = 1; d <= radius; ++d) one_side[d] = one_side[d - 1] + peak[d];
  for (Index i = 0; i < length; ++i) {
    masses[i] = 1 + one_side[std::min(i, radius)] + one_side[std::min(length - 1 - i, radius)];
  }
  return masses;
}

// A stable counting sort.
void sort_by(std::vector<Spot>& spots, std::int32_t Spot::* key, Index keys) {
  std::vector<Index> starts(keys + 1);
  for (const Spot& spot : spots) ++starts[spot.*key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Spot> sorted(spots.size());
  for (const Spot& spot : spots) sorted[starts[spot.*key]++] = spot;
  spots.swap(sorted);
}

}  // namespace

void require_inside(Pixels pixels, Index size) {
  require(std::ranges::all_of(pixels, [&](Index pixel) { return pixel >= 0 && pixel < size; }),
          "a pixel lies off the map");
}

Gaussian::Gaussian(Index frame_columns, Index frame_rows, double sigma)
    : columns(frame_columns),
      rows(frame_rows),
      radius(radius_of(columns, rows, sigma)),
      bell_(2 * (radius + kBellMargin) + 1) {
  float* peak = &bell_[radius + kBellMargin];
  for (Index d = 0; d <= radius; ++d) {
    peak[d] = peak[-d] = static_cast<float>(std::exp(-0.5 * (d / sigma) * (d / sigma)));
  }
  across_ = masses_along(columns, peak, radius);
  down_ = masses_along(rows, peak, radius);
}

std::vector<Spot> Gaussian::spots(Pixels pixels, std::span<const double> weights) const {
  require_inside(pixels, columns * rows);
  require(weights.empty() || weights.size() == pixels.size(), "each point needs one weight");
  const auto width = static_cast<std::int32_t>(columns);
  std::vector<Spot> found(pixels.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    found[i] = {pixels[i] % width, pixels[i] / width, weights.empty() ? 1 : weights[i]};
  }
  sort_by(found, &Spot::row, rows);
  sort_by(found, &Spot::column, columns);
  std::size_t kept = 0;
  for (const Spot& spot : found) {
    if (kept > 0 && found[kept - 1].column == spot.column && found[kept - 1].row == spot.row) {
      found[kept - 1].weight += spot.weight;
    } else {
      found[kept++] = spot;
    }
  }
  found.resize(kept);
  return found;
}

void Gaussian::scale_to_unit_mass(std::span<Spot> spots) const {
  double total = 0;
  for (const Spot& spot : spots) total += spot.weight * mass(spot.column, spot.row);
  for (Spot& spot : spots) spot.weight = total > 0 ? spot.weight / total : 0;
}

void Gaussian::draw_density(std::vector<Spot> spots, float* values) const {
  scale_to_unit_mass(spots);
  const FlushDenormals flushing;
  ECOGAZE_DISPATCH(draw_spots)(*this, spots, values);
}

TiledMap Gaussian::tiled_density(std::vector<Spot> spots, bool rounded) const {
  scale_to_unit_mass(spots);
  const FlushDenormals flushing;
  TiledMap map(tiling());
  ECOGAZE_DISPATCH(draw_tiles)(*this, spots, map);
  const TiledMap* const drawn = &map;
  ECOGAZE_DISPATCH(sum_tiles)({&drawn, 1}, rounded, map);
  map.summarise();
  return map;
}

std::vector<TiledMap> Gaussian::group_densities(std::span<const Pixels> parts,
                                                std::span<const std::vector<Index>> groups,
                                                bool rounded) const {
  const FlushDenormals flushing;
  std::vector<TiledMap> drawn, sums;
  for (const Pixels pixels : parts) {
    ECOGAZE_DISPATCH(draw_tiles)(*this, spots(pixels), drawn.emplace_back(tiling()));
  }
  for (const auto& group : groups) {
    std::vector<const TiledMap*> members;
    for (const Index part : group) members.push_back(&drawn.at(part));
    ECOGAZE_DISPATCH(sum_tiles)(members, rounded, sums.emplace_back(tiling()));
    sums.back().summarise();
  }
  return sums;
}

void round_to_bytes(std::span<float> values) {
  const double peak = ECOGAZE_DISPATCH(summarise_map<float>)(values).high;
  if (peak > 0) ECOGAZE_DISPATCH(scale_and_round)(values, static_cast<float>(255 / peak));
}

}  // namespace ecogaze
