#include "maps/ceiling.hpp"

#include "maps/leave_one_out.hpp"

namespace ecogaze {
namespace {

// `scored` says who counts.
PointScores mean_gain(std::span<const PointScores> scores, std::span<const PointScores> scored,
                      std::span<const PointScores> baseline) {
  PointScores means;
  for (const auto score : {&PointScores::nss, &PointScores::auc_judd, &PointScores::auc_borji,
                           &PointScores::auc_shuffled, &PointScores::log_likelihood}) {
    double sum = 0, count = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double value =
          scores[i].*score - (score == &PointScores::log_likelihood ? baseline[i].*score : 0);
      if (!std::isnan(value + scored[i].*score)) sum += value, ++count;
    }
    if (count > 0) means.*score = sum / count;
  }
  return means;
}

}  // namespace

Ceiling ceiling(const Gaussian& gaussian, std::span<const Pixels> samples,
                std::span<const Pixels> points, const TiledMap* baseline, bool rounded,
                const WantedAucs& wanted, bool with_kl) {
  require(samples.size() > 1 && std::ranges::none_of(samples, &Pixels::empty),
          "the ceiling needs two observers, and samples of each");
  const Tiling frame = gaussian.tiling();
  Halves maps{(std::ssize(samples) + 1) / 2, TiledMap(frame), TiledMap(frame), TiledMap(frame)};
  auto& [split, everyone, first, second] = maps;
  const auto left_out = leave_one_out(gaussian, samples, points, wanted, &maps);
  if (rounded) {
    // Drawn as the published maps are, since a last digit can tip the rounding.
    std::vector<std::int32_t> pooled;
    for (const Pixels own : samples) pooled.insert(pooled.end(), own.begin(), own.end());
    everyone = gaussian.tiled_density(gaussian.spots(pooled), true);
  }
  for (TiledMap* map : {&everyone, &first, &second}) map->summarise();
  const auto included = point_scores(&everyone, everyone.summary, points, wanted);
  std::vector<PointScores> by_baseline(points.size());
  if (baseline) by_baseline = point_scores(baseline, baseline->summary, points, {});
  const Agreement halves =
      agreement(&first, first.summary, &second, second.summary, with_kl, 1.0 / (split + 1));
  const auto against = [&](const TiledMap& half, const TiledMap& rest) {
    return with_kl ? divergence(maps.everyone, half, rounded ? nullptr : &rest) : kNoScore;
  };
  const double kl = (against(first, second) + against(second, first)) / 2;
  return {std::move(everyone),
          std::move(first),
          std::move(second),
          mean_gain(left_out, left_out, by_baseline),
          mean_gain(included, left_out, by_baseline),
          halves,
          kl};
}

}  // namespace ecogaze
