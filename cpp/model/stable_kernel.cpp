#include <algorithm>
#include <array>
#include <numbers>

#include "base/simd.hpp"
#include "model/random.hpp"
#include "model/stable.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

using Words = Vector<std::uint64_t>;
using std::numbers::ln2;
using std::numbers::pi;

// The functions below are accurate to about 1e-14, relatively.
template <std::size_t kCount>
struct Series {
  double terms[kCount];

  constexpr explicit Series(auto term) : terms{} {
    for (std::size_t i = 0; i < kCount; ++i) terms[i] = term(static_cast<int>(i));
  }
};

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

constexpr double kRounder = 0x1.8p52;  // adding it leaves an integer in the low bits

// For |x| up to π.
ECOGAZE_INLINE Doubles sine(Doubles x) {
  constexpr Series<10> kSeries([](int i) { return (i % 2 ? -1 : 1) / factorial(2 * i + 1); });
  x = max(min(x, pi - x), -pi - x);
  return x * polynomial(x * x, kSeries.terms);
}

// For |x| up to π/2; always above 0.
ECOGAZE_INLINE Doubles cosine(Doubles x) { return sine(max(pi / 2 - abs(x), splat(1e-17))); }

ECOGAZE_INLINE Doubles logarithm(Doubles x) {
  constexpr Series<9> kSeries([](int i) { return 2. / (2 * i + 1); });
  constexpr std::uint64_t kRootHalfBits = 0x3fe6a09e667f3bcd, kOneBits = 0x3ff0000000000000;
  const Words biased = ((Words)x + (kOneBits - kRootHalfBits)) >> 52;
  const Doubles mantissa = (Doubles)((Words)x - (biased << 52) + kOneBits);
  const Doubles power = (Doubles)(biased + (Words)splat(kRounder)) - (kRounder + 1023);
  const Doubles ratio = (mantissa - 1.) / (mantissa + 1.);
  return power * ln2 + ratio * polynomial(ratio * ratio, kSeries.terms);
}

// Clamped to about 1e±300, which tiny α can exceed.
ECOGAZE_INLINE Doubles exponential(Doubles x) {
  constexpr Series<12> kSeries([](int i) { return 1 / factorial(i); });
  x = min(max(x, splat(-690.)), splat(690.));
  const Doubles shifted = x * (1 / ln2) + kRounder;
  const Doubles rest = x - (shifted - kRounder) * ln2;
  return (Doubles)((Words)polynomial(rest, kSeries.terms) + ((Words)shifted << 52));
}

// Strictly between 0 and 1.
ECOGAZE_INLINE Doubles uniform(Words counter) {
  return (Doubles)(scramble(counter) >> 12 | (Words)splat(1.)) - (1 - 0x1p-53);
}

// Calls transform(angle uniform on ±π/2, standard exponential) for each vector of values.
template <typename Transform>
void fill(std::uint64_t key, Index first, Index count, double* values, Transform transform) {
  Words counter;
  for (int lane = 0; lane < kDoubleLanes; ++lane) {
    counter[lane] = key + 2 * kGoldenStep * static_cast<std::uint64_t>(first + lane);
  }
  // Two short loops overlap their iterations better than one long one.
  constexpr Index kChunk = 32 * kDoubleLanes;
  for (Index done = 0; done < count; done += kChunk) {
    const Index size = std::min(kChunk, count - done);
    double angles[kChunk], waits[kChunk];
    for (Index at = 0; at < size; at += kDoubleLanes, counter += 2 * kGoldenStep * kDoubleLanes) {
      store(angles + at, (uniform(counter) - 0.5) * pi);
      store(waits + at, -logarithm(uniform(counter + kGoldenStep)));
    }
    for (Index at = 0; at < size; at += kDoubleLanes) {
      store(angles + at, transform(load(angles + at), load(waits + at)));
    }
    std::copy_n(angles, size, values + done);
  }
}

}  // namespace

void stable_values(const StableLaw& law, std::uint64_t key, Index first, Index count,
                   double* values) {
  const double alpha = law.alpha, beta = law.beta, gamma = law.gamma, delta = law.delta;
  if (alpha == 1) {
    const double location = delta + 2 / pi * beta * gamma * std::log(gamma);
    return fill(key, first, count, values, [=](Doubles angle, Doubles wait) {
      const Doubles lean = max(pi / 2 + beta * angle, splat(1e-17)), across = cosine(angle);
      const Doubles skew = beta * logarithm(pi / 2 * wait * across / lean);
      return location + 2 / pi * gamma * (lean * sine(angle) / across - skew);
    });
  }
  const double lean = beta == 0 ? 0 : beta * std::tan(pi * alpha / 2), turn = std::atan(lean);
  const double log_scale = std::log1p(lean * lean) / 2;
  fill(key, first, count, values, [=](Doubles angle, Doubles wait) {
    const Doubles turned = alpha * angle + turn;
    const Doubles exponent = log_scale - logarithm(cosine(angle)) +
                             (1 - alpha) * logarithm(cosine(angle - turned) / wait);
    return delta + gamma * sine(turned) * exponential(exponent * (1 / alpha));
  });
}

}  // namespace ecogaze::ECOGAZE_PATH
