#include "statistics/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <queue>

#include "base/views.hpp"

namespace ecogaze {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Broad priors: Dirichlet on the weights, Gamma on each precision, and Normal on each location
// with kPriorCount times that precision. The degrees of freedom are point estimates.
constexpr double kPriorWeight = 1, kPriorShape = 0.5, kPriorRate = 1e-4, kPriorCount = 1e-4;
constexpr double kFewestDegrees = 1, kMostDegrees = 200;
constexpr double kSeriesFrom = 8;

// Stirling's series, as std::lgamma writes to a global.
double log_gamma(double x) {
  double product = 1;
  for (; x < kSeriesFrom; x += 1) product *= x;
  const double r = 1 / (x * x);
  return (x - 0.5) * std::log(x) - x + std::log(std::sqrt(2 * std::numbers::pi) / product) +
         (1. / 12 - r * (1. / 360 - r / 1260)) / x;
}

double digamma(double x) {
  double sum = 0;
  for (; x < kSeriesFrom; x += 1) sum += 1 / x;
  const double r = 1 / (x * x);
  return std::log(x) - 0.5 / x - r * (1. / 12 - r * (1. / 120 - r / 252)) - sum;
}

// One component's Normal-Gamma posterior.
struct Posterior {
  double count, location, location_count, shape, rate, degrees;

  double precision() const { return shape / rate; }

  // The part of the expected log density that is the same for every value.
  double log_height() const {
    return digamma(kPriorWeight + count) + (digamma(shape) - std::log(rate)) / 2 +
           log_gamma((degrees + 1) / 2) - log_gamma(degrees / 2) -
           std::log(degrees * std::numbers::pi) / 2;
  }

  double divergence_from_prior() const {
    const double ratio = kPriorCount / location_count;
    return (ratio - 1 - std::log(ratio) + kPriorCount * precision() * location * location) / 2 +
           (shape - kPriorShape) * digamma(shape) - log_gamma(shape) + log_gamma(kPriorShape) +
           kPriorShape * std::log(rate / kPriorRate) + shape * (kPriorRate / rate - 1);
  }
};

// Sums over one component's values. Its "trust" in a value falls with the distance, and offsets
// are from its present location.
struct Sums {
  double count = 0, trust = 0, offset = 0, squared_offset = 0, log_falloff = 0;
};

// The expectation step. Returns the data's part of the bound.
double gather(std::span<const Bin> bins, const std::vector<Posterior>& posteriors,
              std::vector<Sums>& sums) {
  struct Term {
    double log_height, falloff, log_falloff, density;
  };
  const std::size_t count = posteriors.size();
  std::vector<Term> terms(count);
  double values = 0, bound = 0;
  for (std::size_t k = 0; k < count; ++k) terms[k].log_height = posteriors[k].log_height();
  for (const Bin& bin : bins) {
    double highest = -kInfinity, total = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const Posterior& own = posteriors[k];
      Term& term = terms[k];
      const double offset = bin.mean - own.location;
      const double distance =
          own.precision() * (offset * offset + bin.variance) + 1 / own.location_count;
      term.falloff = 1 + distance / own.degrees;
      term.log_falloff = std::log(term.falloff);
      term.density = term.log_height - (own.degrees + 1) / 2 * term.log_falloff;
      highest = std::max(highest, term.density);
    }
    for (Term& term : terms)
      total += term.density = std::exp(std::max(term.density - highest, -50.));
    values += bin.count, bound += bin.count * (highest + std::log(total));
    for (std::size_t k = 0; k < count; ++k) {
      const double share = terms[k].density * (bin.count / total);
      const double trust = share * (1 + 1 / posteriors[k].degrees) / terms[k].falloff;
      const double offset = bin.mean - posteriors[k].location;
      sums[k].count += share, sums[k].trust += trust, sums[k].offset += trust * offset;
      sums[k].squared_offset += trust * (offset * offset + bin.variance);
      sums[k].log_falloff += share * terms[k].log_falloff;
    }
  }
  return bound - values * digamma(kPriorWeight * static_cast<double>(count) + values);
}

// One step of Fisher scoring on 1 / degrees; the usual fixed-point rule takes thousands of passes.
double next_degrees(double degrees, const Sums& sums) {
  if (sums.count < 1) return degrees;
  const double slope = (digamma((degrees + 1) / 2) - digamma(degrees / 2) + 1 -
                        (sums.log_falloff + sums.trust) / sums.count) /
                       2;
  const double information = 3.5 / std::pow(1 + 1.8 / degrees, 2);  // a close fit from 1 degree up
  const double step = std::clamp(-degrees * degrees * slope / information, -0.2, 0.2);
  return 1 / std::clamp(1 / degrees + step, 1 / kMostDegrees, 1 / kFewestDegrees);
}

Posterior updated(const Posterior& old, const Sums& sums) {
  const double location_count = kPriorCount + sums.trust;
  const double shift = (sums.offset - kPriorCount * old.location) / location_count;
  const double scatter = sums.squared_offset + kPriorCount * old.location * old.location -
                         location_count * shift * shift;
  return {sums.count,
          old.location + shift,
          location_count,
          kPriorShape + sums.count / 2,
          kPriorRate + std::max(scatter, 0.) / 2,
          next_degrees(old.degrees, sums)};
}

double divergence_from_priors(const std::vector<Posterior>& posteriors) {
  double total = 0, divergence = 0;
  for (const Posterior& own : posteriors) total += kPriorWeight + own.count;
  for (const Posterior& own : posteriors) {
    const double weight = kPriorWeight + own.count;
    divergence += own.divergence_from_prior() + log_gamma(kPriorWeight) - log_gamma(weight) +
                  own.count * (digamma(weight) - digamma(total));
  }
  return divergence + log_gamma(total) -
         log_gamma(kPriorWeight * static_cast<double>(posteriors.size()));
}

}  // namespace

std::vector<Bin> bin_values(std::span<const double> sorted, int most) {
  require(!sorted.empty(), "there are no values");
  using Run = std::span<const double>;
  const auto coarseness = [](Run run) {
    return static_cast<double>(run.size()) * (run.back() - run.front());
  };
  const auto is_finer = [&](Run a, Run b) { return coarseness(a) < coarseness(b); };
  std::priority_queue<Run, std::vector<Run>, decltype(is_finer)> runs(is_finer);
  runs.push(sorted);
  while (std::ssize(runs) < most && coarseness(runs.top()) > 0) {
    const Run run = runs.top();
    runs.pop();
    const auto cut =
        std::upper_bound(run.begin() + 1, run.end() - 1, (run.front() + run.back()) / 2);
    runs.emplace(run.begin(), cut), runs.emplace(cut, run.end());
  }

  std::vector<Bin> bins;
  for (; !runs.empty(); runs.pop()) {
    const Run run = runs.top();
    const auto count = static_cast<double>(run.size());
    double mean = 0, variance = 0;
    for (const double value : run) mean += value / count;
    for (const double value : run) variance += (value - mean) * (value - mean) / count;
    bins.push_back({count, mean, variance});
  }
  return bins;
}

double refine_mixture(std::span<const Bin> bins, std::span<StudentComponent> components, int passes,
                      double tolerance) {
  std::vector<Posterior> posteriors;
  for (const auto& [count, location, scale, degrees] : components) {
    require(count >= 0 && scale > 0 && degrees > 0, "a component is out of range");
    const double shape = kPriorShape + count / 2;
    posteriors.push_back(
        {count, location, kPriorCount + count, shape, shape * scale * scale, degrees});
  }
  double bound = -kInfinity;
  for (int pass = 0; pass < passes; ++pass) {
    std::vector<Sums> sums(posteriors.size());
    const double before = bound;
    bound = gather(bins, posteriors, sums) - divergence_from_priors(posteriors);
    std::ranges::transform(posteriors, sums, posteriors.begin(), updated);
    if (std::abs(bound - before) < tolerance) break;
  }
  std::ranges::transform(posteriors, components.begin(), [](const Posterior& own) {
    return StudentComponent{own.count, own.location, 1 / std::sqrt(own.precision()), own.degrees};
  });
  return bound;
}

}  // namespace ecogaze
