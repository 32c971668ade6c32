#pragma once

#ifdef ECOGAZE_X86
#include <xmmintrin.h>
#endif

namespace ecogaze {

// While it lives, this thread takes denormal numbers for zero: x86 is very slow on them.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
#ifdef ECOGAZE_X86
  FlushDenormals() : before_(_mm_getcsr()) { _mm_setcsr(before_ | kFlushResultsAndOperands); }
  ~FlushDenormals() { _mm_setcsr(before_); }

 private:
  static constexpr unsigned kFlushResultsAndOperands = 0x8040;
  unsigned before_;
#else
  FlushDenormals() {}
#endif
};

}  // namespace ecogaze
