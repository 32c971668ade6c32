// The scores of a map at the pixels that were looked at, under the MIT benchmark's conventions.
#pragma once

#include <functional>
#include <vector>

#include "maps/agreement.hpp"
#include "maps/density.hpp"

namespace ecogaze {

struct PointScores {
  double nss = kNoScore, auc_judd = kNoScore, auc_borji = kNoScore, auc_shuffled = kNoScore;
  double log_likelihood = kNoScore;  // in bits; information gain is the difference of two
};

// The AUCs to work out. Shuffled AUC is wanted if it has negatives, which must be distinct.
struct WantedAucs {
  bool judd, borji;
  Pixels negatives;
};

// One set of points on one map. Its AUCs need the number of the map's pixels at or above each of
// `levels`, which `add_counts` finds for many probes in one pass.
class Probe {
 public:
  Probe(const std::function<double(Index)>& value_at, const Summary& map, Pixels pixels,
        const WantedAucs& wanted);

  // For the likelihood, the map is mixed with `uniform_share` of a uniform one.
  PointScores scores(double uniform_share = 0) const;

  std::vector<double> levels;  // AUC-Judd's, then AUC-Borji's
  std::vector<Index> counts;

 private:
  Summary map_;
  // Rising. A pixel that was looked at twice is twice in the first and once in the second.
  std::vector<double> at_points_, at_pixels_;
  std::vector<double> tenths_;
  std::vector<Index> negatives_reaching_;
  std::size_t judd_levels_ = 0, negatives_ = 0;
};

// Adds `sign` times the counts of `map`. T is float or double.
template <typename T>
void add_counts(Plane<const T> map, std::span<Probe> probes, Index sign = 1);

template <typename T>
std::vector<PointScores> point_scores(Plane<const T> map, const Summary& summary,
                                      std::span<const Pixels> sets, const WantedAucs& wanted);

}  // namespace ecogaze
