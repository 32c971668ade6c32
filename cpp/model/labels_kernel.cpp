#include <algorithm>
#include <bit>

#include "base/simd.hpp"
#include "model/labels.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// One bit for each of 64 cells.
ECOGAZE_INLINE std::uint64_t set_cells(const std::uint8_t* cells) {
#if defined(__AVX512F__)
  return _mm512_cmpneq_epi8_mask(_mm512_loadu_si512(cells), _mm512_setzero_si512());
#else
  std::uint64_t bits = 0;
  for (int at = 0; at < 64; at += kVectorBytes) {
    const auto set = load(cells + at) != 0;
#if defined(__AVX2__)
    bits |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8((__m256i)set))} << at;
#else
    // The product gathers one bit of each byte in the top byte.
    const auto words = (Vector<std::uint64_t>)set & 0x8040201008040201u;
    for (int w = 0; w < 2; ++w) bits |= words[w] * 0x0101010101010101u >> 56 << (at + 8 * w);
#endif
  }
  return bits;
#endif
}

}  // namespace

Index find_runs(const std::uint8_t* row, Index columns, Run* runs) {
  Index begun = 0, ended = 0;
  std::uint64_t carry = 0;
  const auto add = [&](std::uint64_t bits, std::int32_t at) {
    const std::uint64_t left = bits << 1 | carry;
    carry = bits >> 63;
    for (auto b = bits & ~left; b; b &= b - 1) runs[begun++].begin = at + std::countr_zero(b);
    for (auto b = ~bits & left; b; b &= b - 1) runs[ended++].end = at + std::countr_zero(b);
  };
  std::int32_t at = 0;
  for (; at + 64 <= columns; at += 64) add(set_cells(row + at), at);
  std::uint8_t rest[64] = {};
  std::copy(row + at, row + columns, rest);
  add(set_cells(rest), at);
  return begun;
}

void paint_runs(const Run* begin, const Run* end, Index columns, std::int32_t* row) {
  // Whole vectors overshoot, and the next stretch paints over that.
  const auto paint = [&](Index from, Index to, std::int32_t label) {
    if (to + kLanes > columns) return (void)std::fill(row + from, row + to, label);
    do store(row + from, splat(label));
    while ((from += kLanes) < to);
  };
  Index painted = 0;
  for (const Run* run = begin; run != end; ++run) {
    paint(painted, run->begin, 0);
    paint(run->begin, painted = run->end, run->component + 1);
  }
  paint(painted, columns, 0);
}

}  // namespace ecogaze::ECOGAZE_PATH
