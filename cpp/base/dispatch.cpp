#include "base/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>

#ifdef ECOGAZE_X86
#include <cpuid.h>
#endif

namespace ecogaze {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

#ifdef ECOGAZE_X86
// The processor is asked directly: __builtin_cpu_supports needs a variable from the compiler's
// runtime library, which Clang does not link on Windows.

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The sets of registers that the operating system saves when it switches threads (XCR0).
unsigned saved_registers() {
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

// A path needs every extension that CMakeLists.txt compiles it with.
VectorPath widest_path() {
  constexpr unsigned kXmmAndYmm = 0x06, kMasksAndZmm = 0xe0;
  unsigned eax, ebx, ecx, edx;
  const bool avx = __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
                   has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT) &&
                   has_all(saved_registers(), kXmmAndYmm);  // would trap without OSXSAVE
  const bool avx2 = avx && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
                    has_all(ebx, bit_AVX2 | bit_BMI | bit_BMI2);
  if (!avx2) return VectorPath::baseline;
  const bool avx512 = has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
                      has_all(saved_registers(), kMasksAndZmm);
  return avx512 ? VectorPath::avx512 : VectorPath::avx2;
}
#else
VectorPath widest_path() { return VectorPath::baseline; }
#endif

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
