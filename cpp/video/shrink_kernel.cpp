// A band of kLanes rows of cells is summed down the picture, then transposed, so that the sums
// across, whose lengths vary, are vector operations too: each lane is one row of the band.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/simd.hpp"
#include "video/shrink.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

using Words = Vector<std::uint32_t>;
using Halves = Vector<std::uint16_t>;
using Block = std::array<Floats, kLanes>;

// One load of pixels widens into this many vectors: value i goes to vector i % kParts.
template <typename T>
constexpr int kParts = sizeof(std::uint32_t) / sizeof(T);

template <int kFrom, std::size_t... kLane>
ECOGAZE_INLINE Floats zip(Floats a, Floats b, std::index_sequence<kLane...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, (kFrom + kLane / 2 + kLane % 2 * kLanes)...);
#else
  return __builtin_shuffle(a, b, Ints{(kFrom + kLane / 2 + kLane % 2 * kLanes)...});
#endif
}

ECOGAZE_INLINE Block transposed(const Floats* rows, Index stride) {
  constexpr auto kOrder = std::make_index_sequence<kLanes>();
  Block block, zipped;
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) block[i] = rows[i * stride];
#pragma GCC unroll 4
  for (int round = 1; round < kLanes; round *= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i) {
      zipped[2 * i] = zip<0>(block[i], block[i + kLanes / 2], kOrder);
      zipped[2 * i + 1] = zip<kLanes / 2>(block[i], block[i + kLanes / 2], kOrder);
    }
    block = zipped;
  }
  return block;
}

// Writes the weighted sums of the rows that `cover` names; `read(row)` loads one vector of a row.
template <typename T, typename Read>
ECOGAZE_INLINE void sum_down(const Cover& cover, Read read, Floats* sums) {
  Words inner[kParts<T>] = {};
  if constexpr (sizeof(T) == 1) {
    constexpr Index kRowsIn16Bits = 256;
    for (Index r = cover.first + 1; r < cover.last;) {
      Halves both{}, odd{};
      for (const Index end = std::min(cover.last, r + kRowsIn16Bits); r < end; ++r) {
        const Halves pairs = (Halves)read(r);
        both += pairs;
        odd += pairs >> 8;
      }
      const Halves even = both - (odd << 8);
      inner[0] += (Words)even & 0xffff;
      inner[1] += (Words)odd & 0xffff;
      inner[2] += (Words)even >> 16;
      inner[3] += (Words)odd >> 16;
    }
  } else {
    for (Index r = cover.first + 1; r < cover.last; ++r) {
      const Words pairs = (Words)read(r);
      inner[0] += pairs & 0xffff;
      inner[1] += pairs >> 16;
    }
  }
  constexpr int kBits = 8 * sizeof(T);
  constexpr std::uint32_t kMask = (1 << kBits) - 1;
  const Words first = (Words)read(cover.first), last = (Words)read(cover.last);
#pragma GCC unroll 4
  for (int part = 0; part < kParts<T>; ++part) {
    sums[part] = convert<Floats>((Ints)(inner[part] * cover.inner_weight +
                                        (first >> part * kBits & kMask) * cover.first_weight +
                                        (last >> part * kBits & kMask) * cover.last_weight));
  }
}

// Fills `by_value` with a vector for each value of a row: its sums down each cell of the band.
template <typename T>
void sum_band(const CoveredPlane<T>& plane, Index top, Floats* by_row, Floats* by_value) {
  constexpr Index kLoad = kLanes * kParts<T>;
  const Raster<const T> pixels = plane.pixels;
  const Index width = pixels.width(), vectors = round_up(width, kLoad) / kLanes;
  for (Index lane = 0; lane < kLanes; ++lane) {
    Floats* sums = by_row + lane * vectors;
    if (top + lane >= std::ssize(plane.down)) {
      std::fill_n(sums, vectors, Floats{});
      continue;
    }
    const Cover cover = plane.down[top + lane];
    Index at = 0;
    for (; at + kLoad <= width; at += kLoad, sums += kParts<T>) {
      sum_down<T>(cover, [&](Index r) { return load(pixels.row(r) + at); }, sums);
    }
    if (at < width) {
      sum_down<T>(cover, [&](Index r) { return load_part(pixels.row(r) + at, width - at); }, sums);
    }
  }
  for (Index v = 0; v < vectors; ++v) {
    const Block block = transposed(by_row + v, vectors);
    Floats* values = by_value + v / kParts<T> * kLoad + v % kParts<T>;
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes; ++lane) values[lane * kParts<T>] = block[lane];
  }
}

// Sums differences from the first value, which keeps equal values free of rounding.
ECOGAZE_INLINE Floats mean_across(const Floats* values, Index step, const Cover& cover,
                                  float per_weight) {
  const Floats first = values[cover.first * step];
  Floats inner{};
  for (Index c = cover.first + 1; c < cover.last; ++c) inner += values[c * step] - first;
  const Floats last = values[cover.last * step] - first;
  return first + inner * (cover.inner_weight * per_weight) +
         last * (cover.last_weight * per_weight);
}

}  // namespace

template <typename T>
void shrink_covered(std::span<const CoveredPlane<T>> planes, Plane<const float> mix,
                    Volume<float> shrunk) {
  const Index rows = shrunk.frames, cells = shrunk.rows, outputs = shrunk.columns;
  const Index values = cells * outputs;
  const float per_column = 1.f / planes[0].pixels.columns;
  const float picture_rows = static_cast<float>(planes[0].pixels.rows);
  Index widest = 0;
  for (const auto& plane : planes) {
    widest = std::max(widest, round_up(plane.pixels.width(), kLanes * kParts<T>));
  }
  const std::unique_ptr<Floats[]> memory(new Floats[2 * widest + round_up(values)]);
  Floats *by_row = memory.get(), *by_value = by_row + widest, *mixed = by_value + widest;

  for (Index top = 0; top < rows; top += kLanes) {
    std::fill_n(mixed, round_up(values), Floats{});
    for (const auto& plane : planes) {
      sum_band(plane, top, by_row, by_value);
      const Index channels = plane.pixels.channels;
      for (const Index channel : plane.channels) {
        const Index input = plane.first_input + channel;
        for (Index cell = 0; cell < cells; ++cell) {
          const Floats mean =
              mean_across(by_value + channel, channels, plane.across[cell], per_column) /
              picture_rows;
          for (Index k = 0; k < outputs; ++k) mixed[cell * outputs + k] += mean * mix(k, input);
        }
      }
    }
    for (Index cell = 0; cell < cells; ++cell) {
      for (Index k = 0; k < outputs; ++k) {
        Floats& value = mixed[cell * outputs + k];
        value = min(max(value + mix(k, mix.columns - 1), Floats{}), splat(255.f));
      }
    }
    for (Index at = 0; at < values; at += kLanes) {
      const Block block = transposed(mixed + at, 1);
      for (Index lane = 0; lane < kLanes && top + lane < rows; ++lane) {
        float* to = shrunk[top + lane].data + at;
        at + kLanes <= values ? store(to, block[lane]) : store_part(to, block[lane], values - at);
      }
    }
  }
}

template void shrink_covered(std::span<const CoveredPlane<std::uint8_t>>, Plane<const float>,
                             Volume<float>);
template void shrink_covered(std::span<const CoveredPlane<std::uint16_t>>, Plane<const float>,
                             Volume<float>);

}  // namespace ecogaze::ECOGAZE_PATH
