#include "maps/ceiling.hpp"

#include "maps/leave_one_out.hpp"

namespace ecogaze {

Ceiling ceiling(const Gaussian& gaussian, std::span<const Pixels> samples,
                std::span<const Pixels> points, bool rounded, const WantedAucs& wanted,
                bool with_kl) {
  require(samples.size() > 1 && std::ranges::none_of(samples, &Pixels::empty),
          "the ceiling needs two observers, and samples of each");
  const Tiling frame = gaussian.tiling();
  Halves maps{(std::ssize(samples) + 1) / 2, TiledMap(frame), TiledMap(frame), TiledMap(frame)};
  auto& [split, everyone, first, second] = maps;
  auto left_out = leave_one_out(gaussian, samples, points, wanted, &maps);
  if (rounded) {
    // Drawn as the published maps are, since a last digit can tip the rounding.
    std::vector<std::int32_t> pooled;
    for (const Pixels own : samples) pooled.insert(pooled.end(), own.begin(), own.end());
    everyone = gaussian.tiled_density(gaussian.spots(pooled), true);
  }
  for (TiledMap* map : {&everyone, &first, &second}) map->summarise();
  auto included = point_scores(&everyone, everyone.summary, points, wanted);
  const Agreement halves =
      agreement(&first, first.summary, &second, second.summary, with_kl, 1.0 / (split + 1));
  const double kl =
      with_kl ? (divergence(everyone, first) + divergence(everyone, second)) / 2 : kNoScore;
  return {std::move(everyone),
          std::move(first),
          std::move(second),
          std::move(left_out),
          std::move(included),
          halves,
          kl};
}

}  // namespace ecogaze
