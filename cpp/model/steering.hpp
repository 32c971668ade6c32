// A space-time steering kernel's covariance from its structure tensor, without an SVD.
// Only *_kernel.cpp files include this.
#pragma once

#include <array>

#include "base/simd.hpp"

namespace ecogaze::ECOGAZE_PATH {

enum Entry { kTT, kYY, kXX, kTY, kTX, kYX, kEntries };
using Symmetric = std::array<Floats, kEntries>;

// With the trace, these are the coefficients of a matrix's characteristic polynomial.
template <typename V>
ECOGAZE_INLINE void find_invariants(const std::array<V, kEntries>& m, V& second, V& determinant) {
  const V minor_t = m[kYY] * m[kXX] - m[kYX] * m[kYX];
  second = minor_t + (m[kTT] * m[kYY] - m[kTY] * m[kTY]) + (m[kTT] * m[kXX] - m[kTX] * m[kTX]);
  determinant = m[kTT] * minor_t + m[kTY] * (m[kYX] * m[kTX] - m[kTY] * m[kXX]) +
                m[kTX] * (m[kTY] * m[kYX] - m[kYY] * m[kTX]);
}

struct Eigenvalues {
  Floats large, middle, small;
};

// Of a positive semi-definite matrix with trace 1. The trigonometric form is accurate only for
// the largest; the others come from the invariants.
ECOGAZE_INLINE Eigenvalues eigenvalues_of(Floats second, Floats determinant) {
  constexpr float kCosineOfTwoThirdsArc[] = {0.500000023f,    0.577347223f,   -0.11104324f,
                                             0.0528691059f,   -0.0303130631f, 0.0161594892f,
                                             -0.00616994968f, 0.00115042901f};
  const Floats zero{}, tiny = splat(1e-30f);
  const Floats spread = sqrt(max(1.f / 9 - second * (1.f / 3), splat(1e-12f)));
  const Floats cosine =
      (1.f / 27 - second * (1.f / 6) + 0.5f * determinant) / (spread * spread * spread);
  const Floats half_angle = sqrt(min(max(0.5f + 0.5f * cosine, zero), splat(1.f)));
  const Floats large = 1.f / 3 + 2.f * spread * polynomial(half_angle, kCosineOfTwoThirdsArc);

  const Floats inverse = 1.f / large, product = determinant * inverse;
  const Floats half_sum = 0.5f * max(second - product, zero) * inverse;
  const Floats middle = half_sum + sqrt(max(half_sum * half_sum - product, zero));
  return {large, middle, min(product / max(middle, tiny), middle)};
}

// The covariance has the tensor's eigenvectors, and for singular value s_i the eigenvalue
// (s_i + 1) / (sqrt(s_j s_k) + 1) * ((s_1 s_2 s_3 + 1e-7) / window_sum)^sensitivity. That is a
// quadratic in the tensor, built here by Newton's divided differences.
// `m` is the tensor over its trace.
ECOGAZE_INLINE Symmetric steering_covariance(const Symmetric& m, Floats trace,
                                             const Eigenvalues& values, float window_sum,
                                             float sensitivity) {
  const auto [l1, l2, l3] = values;
  const Floats s1 = sqrt(l1 * trace), s2 = sqrt(l2 * trace), s3 = sqrt(l3 * trace);
  const Floats q1 = sqrt(s1), q2 = sqrt(s2), q3 = sqrt(s3);
  const Floats d1 = q2 * q3 + 1.f, d2 = q1 * q3 + 1.f, d3 = q1 * q2 + 1.f;

  // The common factor q_i - q_j is cancelled by hand, so equal eigenvalues need no care.
  const Floats slope12 =
      (q1 + q2 + q3 * (1.f + s1 + s2 + q1 * q2)) * trace / (d1 * d2 * (q1 + q2) * (s1 + s2));
  Floats slope23 =
      (q2 + q3 + q1 * (1.f + s2 + s3 + q2 * q3)) * trace / (d2 * d3 * (q2 + q3) * (s2 + s3));
  slope23 = l2 > 1e-8f ? slope23 : Floats{};
  const Floats scale = exp(sensitivity * log((s1 * s2 * s3 + 1e-7f) * (1 / window_sum)));
  const Floats curve = scale * (slope12 - slope23) / max(l1 - l3, splat(1e-4f));
  const Floats linear = scale * slope23 - curve * (l2 + l3);
  const Floats constant = scale * ((s3 + 1.f) / d3 - slope23 * l3) + curve * l2 * l3;

  const Floats ty2 = m[kTY] * m[kTY], tx2 = m[kTX] * m[kTX], yx2 = m[kYX] * m[kYX];
  return {constant + linear * m[kTT] + curve * (m[kTT] * m[kTT] + ty2 + tx2),
          constant + linear * m[kYY] + curve * (m[kYY] * m[kYY] + ty2 + yx2),
          constant + linear * m[kXX] + curve * (m[kXX] * m[kXX] + tx2 + yx2),
          linear * m[kTY] + curve * (m[kTY] * (m[kTT] + m[kYY]) + m[kTX] * m[kYX]),
          linear * m[kTX] + curve * (m[kTX] * (m[kTT] + m[kXX]) + m[kTY] * m[kYX]),
          linear * m[kYX] + curve * (m[kYX] * (m[kYY] + m[kXX]) + m[kTY] * m[kTX])};
}

}  // namespace ecogaze::ECOGAZE_PATH
