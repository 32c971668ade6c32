// Vector types as wide as the path being compiled. Only *_kernel.cpp files include this.
//
// Arithmetic, comparisons, `mask ? a : b` and `v[lane]` are the compiler's own, and a scalar
// operand is broadcast.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef ECOGAZE_X86
#include <immintrin.h>
#endif

#include "base/views.hpp"

#define ECOGAZE_INLINE [[gnu::always_inline]] inline

namespace ecogaze::ECOGAZE_PATH {

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

template <typename T, int kCount>
struct VectorOf {
  typedef T type __attribute__((vector_size(kCount * sizeof(T))));
};

template <typename T, int kCount = kVectorBytes / sizeof(T)>
using Vector = typename VectorOf<T, kCount>::type;

using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
using Doubles = Vector<double>;
using Longs = Vector<std::int64_t>;

inline constexpr int kLanes = kVectorBytes / sizeof(float);
inline constexpr int kDoubleLanes = kVectorBytes / sizeof(double);

constexpr Index round_up(Index count, Index multiple = kLanes) {
  return (count + multiple - 1) / multiple * multiple;
}

template <typename T>
ECOGAZE_INLINE Vector<T> splat(T value) {
  return value - Vector<T>{};
}

// Loads and stores need no alignment.
template <typename T>
ECOGAZE_INLINE Vector<T> load(const T* from) {
  Vector<T> values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

template <typename T>
ECOGAZE_INLINE void store(T* to, Vector<T> values) {
  std::memcpy(to, &values, sizeof values);
}

// The first `count` lanes; the others get `fill`.
template <typename T>
ECOGAZE_INLINE Vector<T> load_part(const T* from, Index count, T fill = T{}) {
  Vector<T> values = splat(fill);
  std::memcpy(&values, from, count * sizeof(T));
  return values;
}

template <typename T>
ECOGAZE_INLINE void store_part(T* to, Vector<T> values, Index count) {
  std::memcpy(to, &values, count * sizeof(T));
}

// Converts each lane's value; a C-style cast between vectors keeps the bits instead.
template <typename To, typename From>
ECOGAZE_INLINE To convert(From values) {
  return __builtin_convertvector(values, To);
}

// From floats or doubles.
template <typename T>
ECOGAZE_INLINE Doubles load_doubles(const T* from) {
#if defined(__AVX512F__)
  if constexpr (sizeof(T) == 4) return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from));
#elif defined(__AVX2__)
  if constexpr (sizeof(T) == 4) return _mm256_cvtps_pd(_mm_loadu_ps(from));
#endif
  Vector<T, kDoubleLanes> values;
  std::memcpy(&values, from, sizeof values);
  return convert<Doubles>(values);
}

template <typename V>
ECOGAZE_INLINE V min(V a, V b) {
  return a < b ? a : b;
}

template <typename V>
ECOGAZE_INLINE V max(V a, V b) {
  return a > b ? a : b;
}

ECOGAZE_INLINE Floats abs(Floats v) { return (Floats)((Ints)v & INT32_MAX); }
ECOGAZE_INLINE Doubles abs(Doubles v) { return (Doubles)((Longs)v & INT64_MAX); }

ECOGAZE_INLINE Floats sqrt(Floats v) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xffff, v);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(v);
#else
  for (int lane = 0; lane < kLanes; ++lane) v[lane] = std::sqrt(v[lane]);
  return v;
#endif
}

// Whether any lane of a comparison holds.
ECOGAZE_INLINE bool any(Ints mask) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask((__m512i)mask) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_ps((__m256)mask) != 0;
#else
  return (((Longs)mask)[0] | ((Longs)mask)[1]) != 0;
#endif
}

template <typename V, typename Combine>
ECOGAZE_INLINE auto reduce(V values, Combine combine) {
  auto result = values[0];
  for (unsigned lane = 1; lane < sizeof values / sizeof result; ++lane) {
    result = combine(result, values[lane]);
  }
  return result;
}

template <typename V>
ECOGAZE_INLINE auto sum_of(V values) {
  return reduce(values, [](auto a, auto b) { return a + b; });
}

template <typename V>
ECOGAZE_INLINE auto min_of(V values) {
  return reduce(values, [](auto a, auto b) { return a < b ? a : b; });
}

template <typename V>
ECOGAZE_INLINE auto max_of(V values) {
  return reduce(values, [](auto a, auto b) { return a > b ? a : b; });
}

// coefficients[0] + coefficients[1] x + ...
template <typename V, typename T, std::size_t kCount>
ECOGAZE_INLINE V polynomial(V x, const T (&coefficients)[kCount]) {
  V result = splat(coefficients[kCount - 1]);
#pragma GCC unroll 32
  for (std::size_t i = 2; i <= kCount; ++i) result = result * x + coefficients[kCount - i];
  return result;
}

// e^x to about 2e-7, relatively. Arguments are clamped to ±87, so no result is denormal.
ECOGAZE_INLINE Floats exp(Floats x) {
  constexpr float kRounder = 12582912.f;  // 1.5 * 2^23: adding it leaves an integer in the low bits
  constexpr float kSeries[] = {1, 1, 1 / 2.f, 1 / 6.f, 1 / 24.f, 1 / 120.f, 1 / 720.f};
  x = min(max(x, splat(-87.f)), splat(87.f));
  const Floats shifted = x * 1.44269504f + kRounder;
  const Floats power = shifted - kRounder;
  const Floats rest = x - power * 0.693359375f + power * 2.12194440e-4f;
  using Bits = Vector<std::uint32_t>;
  return (Floats)((Bits)polynomial(rest, kSeries) + ((Bits)shifted << 23));
}

// Natural logarithm of positive normal numbers, to about 1e-7.
ECOGAZE_INLINE Floats log(Floats x) {
  constexpr std::int32_t kRootHalfBits = 0x3f3504f3;
  constexpr float kSeries[] = {2, 2 / 3.f, 2 / 5.f, 2 / 7.f, 2 / 9.f};
  const Ints power = ((Ints)x - kRootHalfBits) >> 23;
  const Floats mantissa = (Floats)((Ints)x - power * (1 << 23));
  const Floats ratio = (mantissa - 1.f) / (mantissa + 1.f);
  return convert<Floats>(power) * 0.693147181f + ratio * polynomial(ratio * ratio, kSeries);
}

}  // namespace ecogaze::ECOGAZE_PATH
