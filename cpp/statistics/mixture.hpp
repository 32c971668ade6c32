// Variational Bayes for a mixture of Student-t laws on a line (Archambeau & Verleysen 2007).
//
// The priors suit values whose bulk lies around 0 with a spread of about 1.
#pragma once

#include <span>
#include <vector>

namespace ecogaze {

// Neighbouring values that share their responsibilities, so that a pass costs the same for any
// number of values and still gives a lower bound on the evidence.
struct Bin {
  double count, mean, variance;
};

struct StudentComponent {
  double count, location, scale, degrees;
};

// At most `most` bins: narrow where values crowd, and never across a wide gap.
std::vector<Bin> bin_values(std::span<const double> sorted, int most);

// Improves `components` until the bound gains less than `tolerance` in a pass, or for `passes`.
// Returns the bound on the log evidence.
double refine_mixture(std::span<const Bin> bins, std::span<StudentComponent> components, int passes,
                      double tolerance);

}  // namespace ecogaze
