// Pixel j of level k lies on pixel j * 2^k of the plane. Beyond a border its pixel repeats.
#include <algorithm>
#include <memory>
#include <type_traits>
#include <vector>

#include "base/simd.hpp"
#include "base/threads.hpp"
#include "video/foveal_blur.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr Index kBand = 32;

// The blur of a level brought back to full size: each step down or up adds 4^step to its variance.
float sigma_of(int level) { return std::sqrt((std::ldexp(2.f, 2 * level) - 2) / 3); }

// A level below the first, each channel's row after the other's.
struct Level {
  Index rows, columns, channels;
  std::unique_ptr<float[]> values{new float[rows * columns * channels]};

  float* row(Index r, Index channel) const {
    return &values[(std::clamp<Index>(r, 0, rows - 1) * channels + channel) * columns];
  }
};

template <typename Rows>
void in_bands(Index rows, int threads, Rows work) {
  parallel_for((rows + kBand - 1) / kBand, threads,
               [&](Index band) { work(band * kBand, std::min(rows, (band + 1) * kBand)); });
}

template <typename T>
void smooth_down(const T* const (&rows)[5], Index count, float* __restrict sums) {
  const auto [a, b, c, d, e] = rows;
  for (Index i = 0; i < count; ++i) {
    sums[i] = static_cast<float>(a[i] + e[i] + 4 * (b[i] + d[i]) + 6 * c[i]);
  }
}

// `sums` has room for two more values at each end.
void halve_across(float* __restrict sums, Index count, float* __restrict halved) {
  sums[-2] = sums[-1] = sums[0];
  sums[count + 1] = sums[count] = sums[count - 1];
  for (Index i = 0; i < (count + 1) / 2; ++i) {
    const float* at = sums + 2 * i;
    halved[i] = (at[-2] + at[2] + 4 * (at[-1] + at[1]) + 6 * at[0]) * (1 / 256.f);
  }
}

template <int kChannels, typename T>
Level halve(Raster<T> plane, int threads) {
  Level half{(plane.rows + 1) / 2, (plane.columns + 1) / 2, kChannels};
  const Index columns = plane.columns, padded = columns + 4;
  in_bands(half.rows, threads, [&](Index first, Index end) {
    std::vector<float> memory(2 * padded * kChannels);
    float* __restrict sums = memory.data();
    float* __restrict apart = sums + padded * kChannels + 2;
    for (Index r = first; r < end; ++r) {
      const auto row = [&](Index k) {
        return plane.row(std::clamp<Index>(2 * r + k, 0, plane.rows - 1));
      };
      smooth_down<T>({row(-2), row(-1), row(0), row(1), row(2)}, plane.width(),
                     kChannels == 1 ? apart : sums);
      for (Index c = 0; c < columns && kChannels > 1; ++c) {
        for (int k = 0; k < kChannels; ++k) apart[k * padded + c] = sums[c * kChannels + k];
      }
      for (int k = 0; k < kChannels; ++k) halve_across(apart + k * padded, columns, half.row(r, k));
    }
  });
  return half;
}

Level halve(const Level& level) {
  Level half{(level.rows + 1) / 2, (level.columns + 1) / 2, level.channels};
  std::vector<float> sums(level.columns + 4);
  for (Index r = 0; r < half.rows; ++r) {
    for (Index channel = 0; channel < level.channels; ++channel) {
      const auto row = [&](Index k) { return level.row(2 * r + k, channel); };
      smooth_down<float>({row(-2), row(-1), row(0), row(1), row(2)}, level.columns, &sums[2]);
      halve_across(&sums[2], level.columns, half.row(r, channel));
    }
  }
  return half;
}

// Row r of `coarse` at twice its size. `sums` has room for one more value at each end.
void double_row(const Level& coarse, Index r, Index channel, float* __restrict sums,
                float* __restrict doubled) {
  const float *above = coarse.row(r / 2 - 1, channel), *own = coarse.row(r / 2, channel);
  const float* below = coarse.row(r / 2 + 1, channel);
  const float a = r % 2 ? 0 : 1 / 8.f, b = r % 2 ? 0.5f : 6 / 8.f, c = r % 2 ? 0.5f : 1 / 8.f;
  const Index count = coarse.columns;
  for (Index i = 0; i < count; ++i) sums[i] = a * above[i] + b * own[i] + c * below[i];
  sums[-1] = sums[0];
  sums[count] = sums[count - 1];
  for (Index i = 0; i < count; ++i) {
    doubled[2 * i] = (sums[i - 1] + sums[i + 1] + 6 * sums[i]) * (1 / 8.f);
    doubled[2 * i + 1] = (sums[i] + sums[i + 1]) * 0.5f;
  }
}

// The share of a level's own pixels in row r, against the blurrier ones from the level below.
void own_shares(const Acuity& acuity, Index subsampled, int level, Index r, Index columns,
                float* __restrict shares) {
  const float own = sigma_of(level), next = sigma_of(level + 1);
  const auto radius = static_cast<float>(acuity.radius);
  const auto growth = static_cast<float>(acuity.growth / subsampled);
  const float reach = radius + next / growth;
  const double spacing = static_cast<double>(subsampled << level), half = subsampled / 2.0;
  const auto step = static_cast<float>(spacing * acuity.pixel_aspect);
  std::fill_n(shares, columns, reach * reach);
  bool reached = false;
  for (Index p = 0; p < acuity.points.rows; ++p) {
    const double down = r * spacing + half - acuity.points(p, 1);
    const double left = (half - acuity.points(p, 0)) * acuity.pixel_aspect;
    if (!(std::abs(down) < reach && std::abs(left) < reach + columns * step)) continue;
    reached = true;
    const auto start = static_cast<float>(left), down_squared = static_cast<float>(down * down);
    for (int c = 0; c < static_cast<int>(columns); ++c) {
      const float across = start + c * step;
      shares[c] = min(shares[c], across * across + down_squared);
    }
  }
  if (!reached) {
    std::fill_n(shares, columns, 0.f);
    return;
  }
  const float per_sigma = 1 / (next - own);
  for (Index c = 0; c < columns; ++c) {
    const float sigma = growth * max(std::sqrt(shares[c]) - radius, 0.f);
    shares[c] = min(max(1 - (sigma - own) * per_sigma, 0.f), 1.f);
  }
}

// Calls blend(r, shares, doubled, stride) for each row of a level, with `coarse` at its size.
template <typename Blend>
void blend_level(const Level& coarse, Index rows, Index columns, int level, const Acuity& acuity,
                 Index subsampled, int threads, Blend blend) {
  const Index padded = columns + 3;
  in_bands(rows, threads, [&](Index first, Index end) {
    std::vector<float> memory((2 + coarse.channels) * padded);
    float *shares = memory.data(), *sums = shares + padded + 1, *doubled = shares + 2 * padded;
    for (Index r = first; r < end; ++r) {
      own_shares(acuity, subsampled, level, r, columns, shares);
      for (Index k = 0; k < coarse.channels; ++k)
        double_row(coarse, r, k, sums, doubled + k * padded);
      blend(r, shares, doubled, padded);
    }
  });
}

template <int kChannels, typename T>
void blend_row(T* __restrict row, const float* __restrict shares, const float* __restrict blurred,
               Index stride, Index columns) {
  for (Index c = 0; c < columns; ++c) {
    for (int k = 0; k < kChannels; ++k) {
      T& value = row[c * kChannels + k];
      const float mixed = value * shares[c] + blurred[k * stride + c] * (1 - shares[c]);
      value = std::is_integral_v<T> ? static_cast<T>(mixed + 0.5f) : static_cast<T>(mixed);
    }
  }
}

template <int kChannels, typename T>
void blur(Raster<T> plane, Index subsampled, const Acuity& acuity, int threads) {
  std::vector<Level> levels;  // from level 1 down to a single pixel
  levels.push_back(halve<kChannels>(plane, threads));
  while (levels.back().rows * levels.back().columns > 1) levels.push_back(halve(levels.back()));

  for (int level = static_cast<int>(levels.size()) - 1; level > 0; --level) {
    const Level& fine = levels[level - 1];
    blend_level(levels[level], fine.rows, fine.columns, level, acuity, subsampled, threads,
                [&](Index r, const float* shares, const float* blurred, Index stride) {
                  for (int k = 0; k < kChannels; ++k) {
                    blend_row<1>(fine.row(r, k), shares, blurred + k * stride, 0, fine.columns);
                  }
                });
  }
  blend_level(levels[0], plane.rows, plane.columns, 0, acuity, subsampled, threads,
              [&](Index r, const float* shares, const float* blurred, Index stride) {
                blend_row<kChannels>(plane.row(r), shares, blurred, stride, plane.columns);
              });
}

}  // namespace

template <typename T>
void blur_plane(Raster<T> plane, Index subsampled, const Acuity& acuity, int threads) {
  constexpr decltype(&blur<1, T>) kByChannels[] = {blur<1, T>, blur<2, T>, blur<3, T>, blur<4, T>};
  kByChannels[plane.channels - 1](plane, subsampled, acuity, threads);
}

template void blur_plane(Raster<std::uint8_t>, Index, const Acuity&, int);
template void blur_plane(Raster<float>, Index, const Acuity&, int);

}  // namespace ecogaze::ECOGAZE_PATH
