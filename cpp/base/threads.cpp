#include "base/threads.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_OPENMP) && defined(__linux__)
#include <pthread.h>
#endif

namespace ecogaze {

int default_threads() {
#ifdef _OPENMP
  return std::min(omp_get_max_threads(), omp_get_num_procs());
#else
  return 1;
#endif
}

void make_threads_fork_safe() {
#if defined(_OPENMP) && defined(__linux__)
  // A child would wait for ever on libgomp's pool, whose threads do not survive a fork. Pausing
  // ends the pool, and each process starts a new one when it next needs it.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
}

}  // namespace ecogaze
