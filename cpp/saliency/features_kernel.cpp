#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

#include "base/simd.hpp"
#include "saliency/features.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

using namespace feature;

constexpr Index kReach = 4, kTaps = 2 * kReach + 1;
using Taps = std::array<float, kTaps>;
constexpr Taps kBinomial = {1 / 256.f,  8 / 256.f,  28 / 256.f, 56 / 256.f, 70 / 256.f,
                            56 / 256.f, 28 / 256.f, 8 / 256.f,  1 / 256.f};

// The cell next door along each direction's wave, as (columns, rows).
constexpr Index kNeighbour[kDirections][2] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}};

ECOGAZE_INLINE Floats correlate(const float* first, Index step, const Taps& taps) {
  Floats sum{};
#pragma GCC unroll 9
  for (Index k = 0; k < kTaps; ++k) sum += load(first + k * step) * taps[k];
  return sum;
}

ECOGAZE_INLINE void store_up_to(float* to, Floats values, Index room) {
  room >= kLanes ? store(to, values) : store_part(to, values, room);
}

// The plane with its edge cells repeated, kReach deep and on to a whole vector.
Plane<float> pad(Plane<const float> plane, std::vector<float>& cells) {
  const Index rows = plane.rows + 2 * kReach, columns = round_up(plane.columns) + 2 * kReach;
  cells.resize(rows * columns);
  const Plane<float> padded{cells.data(), rows, columns};
  for (Index r = 0; r < rows; ++r) {
    const float* from = plane.row(std::clamp<Index>(r - kReach, 0, plane.rows - 1));
    float* to = std::fill_n(padded.row(r), kReach, from[0]);
    std::fill(std::copy_n(from, plane.columns, to), padded.row(r + 1), from[plane.columns - 1]);
  }
  return padded;
}

// The binomial window times the cosine and the sine of a wave.
std::array<Taps, 2> modulated(double radians_per_cell) {
  std::array<Taps, 2> taps;
  for (Index k = 0; k < kTaps; ++k) {
    taps[0][k] = kBinomial[k] * static_cast<float>(std::cos(radians_per_cell * (k - kReach)));
    taps[1][k] = kBinomial[k] * static_cast<float>(std::sin(radians_per_cell * (k - kReach)));
  }
  return taps;
}

struct Gabor {
  std::array<Taps, 2> across, down;
};

// Waves of four cells at 0, 45, 90 and 135 degrees.
std::array<Gabor, kDirections> gabor_bank() {
  std::array<Gabor, kDirections> bank;
  for (Index d = 0; d < kDirections; ++d) {
    const double angle = std::numbers::pi * d / kDirections, frequency = std::numbers::pi / 2;
    bank[d] = {modulated(frequency * std::cos(angle)), modulated(frequency * std::sin(angle))};
  }
  return bank;
}

// One vector's width of every row of `padded`, filtered along the rows.
void filter_strip(Plane<const float> padded, Index first, const Taps taps, float* strip) {
  for (Index r = 0; r < padded.rows; ++r) {
    store(strip + r * kLanes, correlate(padded.row(r) + first, 1, taps));
  }
}

}  // namespace

void split_opponents(Volume<const float> rgb, Volume<float> channels) {
  const Index count = rgb.frames * rgb.rows;
  float* __restrict intensity = channels[kIntensity].data;
  float* __restrict red_green = channels[kRedGreen].data;
  float* __restrict blue_yellow = channels[kBlueYellow].data;
  for (Index i = 0; i < count; ++i) {
    intensity[i] = (rgb.data[3 * i] + rgb.data[3 * i + 1] + rgb.data[3 * i + 2]) * (1 / 3.f);
  }
  Floats brightest{};
  for (Index i = 0; i < count; i += kLanes) {
    brightest = max(
        brightest, count - i >= kLanes ? load(intensity + i) : load_part(intensity + i, count - i));
  }
  // Hue cannot be seen in the dark. Elsewhere a pure primary comes to 255.
  const float darkest = std::max(max_of(brightest) / 10, 1.f);
  for (Index i = 0; i < count; ++i) {
    const float r = rgb.data[3 * i], g = rgb.data[3 * i + 1], b = rgb.data[3 * i + 2];
    const float scale = intensity[i] > darkest ? 85 / intensity[i] : 0;
    red_green[i] = scale * (max(r - (g + b) / 2, 0.f) - max(g - (r + b) / 2, 0.f));
    blue_yellow[i] = scale * (max(b - (r + g) / 2, 0.f) - max(min(r, g) - b, 0.f));
  }
}

void oriented_energy(Plane<const float> intensity, Volume<float> energy) {
  constexpr float kGain = 8;  // an edge of one grey level then answers with about 1
  static const auto bank = gabor_bank();
  const Index rows = intensity.rows, columns = intensity.columns;
  std::vector<float> cells, real((rows + 2 * kReach) * kLanes), imaginary(real.size());

  // The blurred picture is taken away first, so that an even area answers with 0.
  Plane<float> padded = pad(intensity, cells);
  const Plane<float> detail = energy[0];
  for (Index first = 0; first < columns; first += kLanes) {
    filter_strip(padded, first, kBinomial, real.data());
    for (Index r = 0; r < rows; ++r) {
      const Floats blurred = correlate(&real[r * kLanes], kLanes, kBinomial);
      store_up_to(detail.row(r) + first, load(&padded(r + kReach, first + kReach)) - blurred,
                  columns - first);
    }
  }
  padded = pad(detail, cells);
  for (Index d = 0; d < kDirections; ++d) {
    const auto [cosine, sine] = bank[d].down;
    for (Index first = 0; first < columns; first += kLanes) {
      filter_strip(padded, first, bank[d].across[0], real.data());
      filter_strip(padded, first, bank[d].across[1], imaginary.data());
      for (Index r = 0; r < rows; ++r) {
        const float *re = &real[r * kLanes], *im = &imaginary[r * kLanes];
        const Floats even = correlate(re, kLanes, cosine) - correlate(im, kLanes, sine);
        const Floats odd = correlate(re, kLanes, sine) + correlate(im, kLanes, cosine);
        store_up_to(energy[d].row(r) + first, kGain * sqrt(even * even + odd * odd),
                    columns - first);
      }
    }
  }
}

void temporal_features(Volume<const float> earlier, Volume<float> features) {
  constexpr float kMotionScale = 1 / 64.f;  // brings products of two contrasts back to grey levels
  const Index rows = features.rows, columns = features.columns;
  const float *intensity = features[kIntensity].data, *old_intensity = earlier[kIntensity].data;
  float* flicker = features[kFlicker].data;
  for (Index i = 0; i < rows * columns; ++i) flicker[i] = std::abs(intensity[i] - old_intensity[i]);

  // Reichardt's detector; 0 where the neighbour is off the frame.
  for (Index d = 0; d < kDirections; ++d) {
    const auto [right, down] = kNeighbour[d];
    const Index step = down * columns + right;
    const float *now = features[kOrientation + d].data, *before = earlier[kOrientation + d].data;
    const Plane<float> motion = features[kMotion + d];
    const Index end = std::max<Index>(0, motion.size() - std::max<Index>(step, down * columns));
    for (Index i = 0; i < end; ++i) {
      motion.data[i] =
          kMotionScale * std::abs(now[i] * before[i + step] - before[i] * now[i + step]);
    }
    std::fill(motion.data + end, motion.data + motion.size(), 0.f);
    for (Index r = 0; right != 0 && r < rows; ++r) motion(r, right > 0 ? columns - 1 : 0) = 0;
  }
}

void contrast_with(const float* others, std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = max(std::abs(values[i] - others[i]) - kLeastContrast, 0.f);
  }
}

float peak_weight(Plane<const float> map, float floor) {
  const auto read = [](const float* from, Index count) {
    return count >= kLanes ? load(from) : load_part(from, count);
  };
  Floats highest{};
  for (Index i = 0; i < map.size(); i += kLanes) {
    highest = max(highest, read(map.data + i, map.size() - i));
  }
  const float peak = max_of(highest);

  Floats lanes, heights{}, counts{}, highest_inside{};
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<float>(lane);
  const Index inner = map.columns - 2;
  for (Index done = 0; done < inner; done += kLanes) {
    // The last vector overlaps the one before it, and passes over the lanes already counted.
    const Index first = std::max<Index>(0, std::min(done, inner - kLanes));
    const Floats least = lanes >= static_cast<float>(done - first) ? splat(peak / 10) : splat(peak);
    for (Index r = 1; r + 1 < map.rows; ++r) {
      const float* at = map.row(r) + 1 + first;
      // Of equal neighbours, only the first is a maximum.
      const Floats before = max(read(at - 1, inner), read(at - map.columns, inner));
      const Floats after = max(read(at + 1, inner), read(at + map.columns, inner));
      const Floats value = read(at, inner);
      const Floats height = ((value > max(before, least)) & (value >= after)) ? value : Floats{};
      heights += height;
      counts += height > 0 ? splat(1.f) : Floats{};
      highest_inside = max(highest_inside, height);
    }
  }
  float height = sum_of(heights), count = sum_of(counts);
  if (count > 0 && max_of(highest_inside) == peak) height -= peak, count -= 1;
  const float lead = count > 0 ? 1 - height / (count * peak) : 1;
  return lead * lead / std::max(peak, floor);
}

}  // namespace ecogaze::ECOGAZE_PATH
