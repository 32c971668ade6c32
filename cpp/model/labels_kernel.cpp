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

std::int32_t find_runs(const std::uint8_t* row, Index columns, RunMarks* marks, Run* runs,
                       std::int32_t first) {
  std::int32_t begun = first, ended = first;
  std::uint64_t carry = 0;
  const auto add = [&](std::uint64_t bits, std::int32_t at) {
    const std::uint64_t left = bits << 1 | carry, begins = bits & ~left, ends = ~bits & left;
    carry = bits >> 63;
    marks[at / 64] = {begins, ends, begun, ended};
    for (auto b = begins; b; b &= b - 1) runs[begun++].begin = at + std::countr_zero(b);
    for (auto b = ends; b; b &= b - 1) runs[ended++].end = at + std::countr_zero(b);
  };
  std::int32_t at = 0;
  for (; at + 64 <= columns; at += 64) add(set_cells(row + at), at);
  std::uint8_t rest[64] = {};
  std::copy(row + at, row + columns, rest);
  add(set_cells(rest), at);
  return begun;
}

ECOGAZE_INLINE std::int32_t root_of(Run* runs, std::int32_t run) {
  do {
    run = runs[run].component = runs[runs[run].component].component;
  } while (runs[run].component != run);
  return run;
}

}  // namespace

std::int32_t add_runs(const std::uint8_t* row, Index columns, const RunMarks* above,
                      RunMarks* marks, Run* runs, std::int32_t first) {
  const std::int32_t end = find_runs(row, columns, marks, runs, first);
  for (std::int32_t run = first; run < end; ++run) {
    const unsigned left = runs[run].begin, right = runs[run].end;
    const RunMarks &from = above[left / 64], &to = above[right / 64];
    // It touches the runs above that have not ended before it, and that begin by its end.
    const std::int32_t low = from.ended + std::popcount(from.ends & ((1ull << left % 64) - 1));
    const std::int32_t high = to.begun + std::popcount(to.begins & ((2ull << right % 64) - 1));
    runs[run].component = run;
    // Arithmetic in place of a branch, which speckled masks would make unpredictable.
    std::int32_t root = root_of(runs, run + ((low - run) & -std::int32_t{low < high}));
    for (std::int32_t other = low + 1; other < high; ++other) {
      const std::int32_t other_root = root_of(runs, other);
      runs[std::max(root, other_root)].component = std::min(root, other_root);
      root = std::min(root, other_root);
    }
    runs[run].component = root;
  }
  return end;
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
