// The core's only use of OpenMP.
#pragma once

#include <algorithm>
#include <exception>

#include "base/views.hpp"

namespace ecogaze {

#ifdef _OPENMP
inline constexpr bool kHasOpenMp = true;
#else
inline constexpr bool kHasOpenMp = false;
#endif

int default_threads();
void make_threads_fork_safe();

// Calls task(i) for each i below count, in any order. An exception is rethrown after the loop.
template <typename Task>
void parallel_for(Index count, int threads, Task&& task) {
  if (!kHasOpenMp || threads <= 1 || count <= 1) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
#ifdef _OPENMP
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) \
    num_threads(static_cast<int>(std::min<Index>(threads, count)))
  for (Index i = 0; i < count; ++i) {
    try {
      task(i);
    } catch (...) {
#pragma omp critical(ecogaze_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
#endif
}

}  // namespace ecogaze
