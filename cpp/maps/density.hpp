// Gaussian density of points, at a cost that follows the points and not the frame.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// Indices into a frame: row * columns + column.
using Pixels = std::span<const std::int32_t>;

// A pixel that holds points, and their total weight.
struct Spot {
  std::int32_t column, row;
  double weight;
};

struct Box {
  Index left, top, columns, rows;
};

void require_inside(Pixels pixels, Index size);

// A Gaussian that ends at 3σ, on a frame with zeros around it.
class Gaussian {
 public:
  Gaussian(Index frame_columns, Index frame_rows, double sigma);

  // In order of column, then row. Without weights, each point counts once.
  std::vector<Spot> spots(Pixels pixels, std::span<const double> weights = {}) const;
  // The sum over the frame of one point's Gaussian, whose peak is 1.
  double mass(Index column, Index row) const { return across_[column] * down_[row]; }
  // All that one or more spots reach.
  Box reach(std::span<const Spot> spots) const;
  // Writes the part `box` of the sum of the spots' Gaussians.
  void draw(std::span<const Spot> spots, const Box& box, float* values) const;
  // Writes the whole frame, to a sum of 1 unless it is empty.
  void draw_density(std::vector<Spot> spots, float* values) const;

  const Index columns, rows, radius;

 private:
  std::vector<float> bell_;
  std::vector<double> across_, down_;
};

// Scales a non-negative map to a peak of 255 and rounds it.
void round_to_bytes(std::span<float> values);

// `bell` points at the peak, and has this many zeros beyond each end.
inline constexpr Index kBellMargin = 32;
ECOGAZE_DECLARE_KERNEL(void draw_spots(std::span<const Spot> spots, const float* bell, Index radius,
                                       const Box& box, float* values));
ECOGAZE_DECLARE_KERNEL(void scale_and_round(std::span<float> values, float scale));

}  // namespace ecogaze
