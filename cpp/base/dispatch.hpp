// Run-time choice between the copies of a kernel that were compiled for each vector path.
//
// A header declares the kernel with ECOGAZE_DECLARE_KERNEL, a *_kernel.cpp file defines it in
// namespace ecogaze::ECOGAZE_PATH, and callers write ECOGAZE_DISPATCH(name)(arguments).
#pragma once

#include <string>
#include <vector>

namespace ecogaze {

enum class VectorPath { baseline, avx2, avx512 };

VectorPath vector_path();
std::string vector_path_name();
// Those that this build has and this processor runs, narrowest first.
std::vector<std::string> supported_vector_paths();
void set_vector_path(const std::string& name);

}  // namespace ecogaze

// clang-format off
#define ECOGAZE_DECLARE_KERNEL(...)    \
  namespace baseline { __VA_ARGS__; }  \
  namespace avx2 { __VA_ARGS__; }      \
  namespace avx512 { __VA_ARGS__; }    \
  static_assert(true)
// clang-format on

#ifdef ECOGAZE_X86
#define ECOGAZE_DISPATCH(name)                                                         \
  (::ecogaze::vector_path() == ::ecogaze::VectorPath::avx512 ? ::ecogaze::avx512::name \
   : ::ecogaze::vector_path() == ::ecogaze::VectorPath::avx2 ? ::ecogaze::avx2::name   \
                                                             : ::ecogaze::baseline::name)
#else
#define ECOGAZE_DISPATCH(name) ::ecogaze::baseline::name
#endif
