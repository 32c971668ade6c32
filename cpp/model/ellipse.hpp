// Direct least-squares ellipse fit (Halir & Flusser 1998).
#pragma once

#include <optional>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// The points p with (p - centre)ᵀ S⁻¹ (p - centre) = 1. S's eigenvalues are the squared semi-axes.
struct Ellipse {
  double x, y, xx, xy, yy;

  double determinant() const { return xx * yy - xy * xy; }
};

// `points` is [point, (x, y)]. Nothing for fewer than five, or if they lie on a line.
std::optional<Ellipse> fit_ellipse(Plane<const double> points);

// sums[i][j] = Σ uⁱ vʲ for i + j ≤ 4, with (u, v) = (x, y) - origin.
ECOGAZE_DECLARE_KERNEL(void power_sums(Plane<const double> points, double origin_x, double origin_y,
                                       double sums[5][5]));

}  // namespace ecogaze
