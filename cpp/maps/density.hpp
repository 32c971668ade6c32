// Gaussian density of points, at a cost that follows the points and not the frame.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/dispatch.hpp"
#include "maps/tiles.hpp"

namespace ecogaze {

// Indices into a frame: row * columns + column.
using Pixels = std::span<const std::int32_t>;

// A pixel that holds points, and their total weight.
struct Spot {
  std::int32_t column, row;
  double weight;
};

void require_inside(Pixels pixels, Index size);

inline constexpr Index kBellMargin = 32;

// A Gaussian that ends at 3σ, on a frame with zeros around it.
class Gaussian {
 public:
  Gaussian(Index frame_columns, Index frame_rows, double sigma);

  // In order of column, then row. Without weights, each point counts once.
  std::vector<Spot> spots(Pixels pixels, std::span<const double> weights = {}) const;
  // The sum over the frame of one point's Gaussian, whose peak is 1.
  double mass(Index column, Index row) const { return across_[column] * down_[row]; }
  // The weights along one axis, from the peak both ways; kBellMargin zeros lie beyond each end.
  const float* bell() const { return &bell_[radius + kBellMargin]; }
  Tiling tiling() const { return {columns, rows}; }
  // Writes the whole frame, to a sum of 1 unless it is empty.
  void draw_density(std::vector<Spot> spots, float* values) const;
  // The same values, or those of `round_to_bytes`.
  TiledMap tiled_density(std::vector<Spot> spots, bool rounded) const;
  // For each group, the density of the parts that it lists, with any sum. Each part is drawn once.
  std::vector<TiledMap> group_densities(std::span<const Pixels> parts,
                                        std::span<const std::vector<Index>> groups,
                                        bool rounded) const;

  const Index columns, rows, radius;

 private:
  void scale_to_unit_mass(std::span<Spot> spots) const;

  std::vector<float> bell_;
  std::vector<double> across_, down_;
};

// Scales a non-negative map to a peak of 255 and rounds it.
void round_to_bytes(std::span<float> values);

ECOGAZE_DECLARE_KERNEL(void draw_spots(const Gaussian& gaussian, std::span<const Spot> spots,
                                       float* values));
// The tiles have their `high`, and are otherwise raw, for `sum_tiles`.
ECOGAZE_DECLARE_KERNEL(void draw_tiles(const Gaussian& gaussian, std::span<const Spot> spots,
                                       TiledMap& map));
ECOGAZE_DECLARE_KERNEL(void scale_and_round(std::span<float> values, float scale));

}  // namespace ecogaze
