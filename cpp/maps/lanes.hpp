// Vector steps that several of these kernels take. Only *_kernel.cpp files include this.
#pragma once

#include <type_traits>

#include "base/simd.hpp"

namespace ecogaze::ECOGAZE_PATH {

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
