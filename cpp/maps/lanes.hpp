// Vector steps that several of these kernels take. Only *_kernel.cpp files include this.
#pragma once

#include <type_traits>

#include "base/simd.hpp"

namespace ecogaze::ECOGAZE_PATH {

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

// A reduction by halves, which is quicker than lane by lane.
template <typename V, typename Combine>
ECOGAZE_INLINE auto fold(V values, Combine combine) {
  using T = std::remove_cvref_t<decltype(values[0])>;
  constexpr int kHalf = sizeof(V) / sizeof(T) / 2;
  if constexpr (kHalf == 1) {
    return combine(T{values[0]}, T{values[1]});
  } else {
    Vector<T, kHalf> halves[2];
    std::memcpy(halves, &values, sizeof values);
    return fold(combine(halves[0], halves[1]), combine);
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
