#include "model/ellipse.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ecogaze {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

double dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// The eigenvector of the largest eigenvalue, for a matrix whose eigenvalues are real.
Triple leading_eigenvector(Matrix m) {
  const double mean = (m[0][0] + m[1][1] + m[2][2]) / 3;
  for (int i = 0; i < 3; ++i) m[i][i] -= mean;
  double squares = 0;
  for (int i = 0; i < 3; ++i) squares += dot(m[i], {m[0][i], m[1][i], m[2][i]});
  const double spread = std::sqrt(squares / 6);
  const double cosine = dot(m[0], cross(m[1], m[2])) / (2 * spread * spread * spread);
  const double largest = 2 * spread * std::cos(std::acos(std::clamp(cosine, -1., 1.)) / 3);
  for (int i = 0; i < 3; ++i) m[i][i] -= largest;
  return std::max({cross(m[0], m[1]), cross(m[1], m[2]), cross(m[2], m[0])},
                  [](const Triple& a, const Triple& b) { return dot(a, a) < dot(b, b); });
}

}  // namespace

std::optional<Ellipse> fit_ellipse(Plane<const double> points) {
  require(points.columns == 2, "points must be (count, 2)");
  if (points.rows < 5) return std::nullopt;
  double mean_x = 0, mean_y = 0, s[5][5];
  for (Index i = 0; i < points.rows; ++i) mean_x += points(i, 0), mean_y += points(i, 1);
  mean_x /= points.rows, mean_y /= points.rows;
  ECOGAZE_DISPATCH(power_sums)(points, mean_x, mean_y, s);

  // The conic is quadratic · (u², uv, v²) + linear · (u, v, 1). Centring makes the linear terms'
  // scatter matrix block-diagonal, and `to_linear` holds their best values for each quadratic term.
  const double spread = s[2][0] * s[0][2] - s[1][1] * s[1][1];
  if (!(spread > 1e-12 * s[2][0] * s[0][2])) return std::nullopt;
  Matrix mixed, to_linear, reduced;
  for (int k = 0; k < 3; ++k) {
    const Triple& m = mixed[k] = {s[3 - k][k], s[2 - k][k + 1], s[2 - k][k]};
    to_linear[k] = {(s[1][1] * m[1] - s[0][2] * m[0]) / spread,
                    (s[1][1] * m[0] - s[2][0] * m[1]) / spread, -m[2] / s[0][0]};
  }
  // The constraint 4ac - b² = 1 swaps and scales the rows. Only the largest eigenvalue meets it.
  const double scale = s[0][0] / spread;
  for (int k = 0; k < 3; ++k) {
    for (int j = 0; j < 3; ++j) {
      const double scatter = s[4 - k - j][k + j] + dot(mixed[k], to_linear[j]);
      reduced[2 - k][j] = scatter * scale * (k == 1 ? -1 : 0.5);
    }
  }
  const Triple quadratic = leading_eigenvector(reduced);
  const auto [a, b, c] = quadratic;
  const auto linear = [&](int j) {
    return dot(quadratic, {to_linear[0][j], to_linear[1][j], to_linear[2][j]});
  };
  const double d = linear(0), e = linear(1), f = linear(2), constraint = 4 * a * c - b * b;
  const double u = (b * e - 2 * c * d) / constraint, v = (b * d - 2 * a * e) / constraint;
  const double size = -4 * (f + (d * u + e * v) / 2) / constraint;
  const Ellipse fit{mean_x + u, mean_y + v, size * c, -size * b / 2, size * a};
  const bool real = constraint > 0 && fit.xx > 0 && std::isfinite(fit.xx + fit.yy + fit.x + fit.y);
  return real ? std::optional(fit) : std::nullopt;
}

}  // namespace ecogaze
