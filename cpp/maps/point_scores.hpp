// The scores of a map at the pixels that were looked at, under the MIT benchmark's conventions.
#pragma once

#include <vector>

#include "maps/agreement.hpp"
#include "maps/density.hpp"
#include "maps/levels.hpp"

namespace ecogaze {

struct PointScores {
  double nss = kNoScore, auc_judd = kNoScore, auc_borji = kNoScore, auc_shuffled = kNoScore;
  double log_likelihood = kNoScore;  // in bits; information gain is the difference of two
};

// The AUCs to work out. Shuffled AUC is wanted if it has negatives, which must be distinct.
struct WantedAucs {
  bool judd, borji;
  Pixels negatives;

  bool need_tenths() const { return borji || !negatives.empty(); }
};

// One set of points on one map. Its AUCs need the number of the map's pixels at or above each of
// `levels`, which a Tally finds for many probes in one pass, and the map's values at the negatives.
class Probe {
 public:
  // `values` are the map's at `pixels`. Its low and high matter only if the AUCs `need_tenths`.
  Probe(Pixels pixels, std::span<const double> values, const Summary& map,
        const WantedAucs& wanted);

  void add_negative(double value, Index sign = 1);

  template <typename T>
  void add_counts(const Tally<T>& closed) {
    for (std::size_t k = 0; k < levels.size(); ++k) counts_[k] += closed.reaching(levels[k]);
  }

  // For the likelihood, the map is mixed with `uniform_share` of a uniform one.
  PointScores scores(const Summary& map, double uniform_share = 0) const;

  std::vector<double> levels;  // AUC-Judd's, then AUC-Borji's

 private:
  // Rising. A pixel that was looked at twice is twice in the first and once in the second.
  std::vector<double> at_points_, at_pixels_;
  std::vector<double> tenths_;
  std::vector<Index> counts_, negatives_reaching_;
  std::size_t judd_levels_ = 0;
  Index negatives_ = 0;
};

std::vector<double> levels_of(std::span<const Probe> probes);

std::vector<PointScores> point_scores(const AnyMap& map, const Summary& summary,
                                      std::span<const Pixels> sets, const WantedAucs& wanted);

}  // namespace ecogaze
