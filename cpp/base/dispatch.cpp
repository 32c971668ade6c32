#include "base/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>

namespace ecogaze {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

VectorPath widest_path() {
#ifdef ECOGAZE_X86
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return wide ? VectorPath::avx512 : VectorPath::avx2;
  }
#endif
  return VectorPath::baseline;
}

std::atomic<VectorPath> chosen{widest_path()};

}  // namespace

VectorPath vector_path() { return chosen.load(std::memory_order_relaxed); }

std::string vector_path_name() { return kNames[static_cast<int>(vector_path())]; }

std::vector<std::string> supported_vector_paths() {
  return {kNames, kNames + static_cast<int>(widest_path()) + 1};
}

void set_vector_path(const std::string& name) {
  const auto names = supported_vector_paths();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw std::invalid_argument("vector path '" + name +
                                "' is not available; the widest on this machine is " +
                                names.back());
  }
  chosen = static_cast<VectorPath>(found - names.begin());
}

}  // namespace ecogaze
