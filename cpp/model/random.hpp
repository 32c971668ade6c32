// Random streams that are a pure function of a key, so no draw depends on any other's order.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

namespace ecogaze {

inline constexpr std::uint64_t kGoldenStep = 0x9e3779b97f4a7c15u;

// The SplitMix64 finaliser (Steele, Lea & Flood 2014), for one word or a vector of them.
template <typename Words>
[[gnu::always_inline]] inline Words scramble(Words bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return bits ^ bits >> 31;
}

inline std::uint64_t derive_key(std::uint64_t key, std::uint64_t part) {
  return scramble(scramble(key + kGoldenStep) + part * kGoldenStep);
}

// One stage's draws in one frame of one run.
struct Draws {
  std::uint64_t seed, frame, stage;

  std::uint64_t key(std::uint64_t observer) const {
    return derive_key(derive_key(derive_key(seed, stage), frame), observer);
  }
};

class Stream {
 public:
  explicit Stream(std::uint64_t key) : state_(key) {}

  // Strictly between 0 and 1.
  double uniform() {
    return (static_cast<double>(scramble(state_ += kGoldenStep) >> 12) + 0.5) * 0x1p-52;
  }

  // Two independent standard normal values, by Marsaglia's polar method.
  std::pair<double, double> normals() {
    for (;;) {
      const double u = 2 * uniform() - 1, v = 2 * uniform() - 1, squared = u * u + v * v;
      if (squared >= 1) continue;
      const double scale = std::sqrt(-2 * std::log(squared) / squared);
      return {u * scale, v * scale};
    }
  }

  // Gamma of scale 1 and a finite shape above 0 (Marsaglia & Tsang 2000).
  double gamma(double shape) {
    if (shape < 1) {
      const double boosted = gamma(shape + 1);
      return boosted * std::pow(uniform(), 1 / shape);
    }
    const double d = shape - 1. / 3, c = 1 / std::sqrt(9 * d);
    for (;;) {
      const double z = normals().first, root = 1 + c * z, v = root * root * root, u = uniform();
      if (v <= 0) continue;
      if (u < 1 - 0.0331 * z * z * z * z || std::log(u) < z * z / 2 + d * (1 - v + std::log(v))) {
        return d * v;
      }
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace ecogaze
