#include <algorithm>
#include <vector>

#include "base/simd.hpp"
#include "saliency/graph_based.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Rows of cells whose sums run side by side, sharing each load.
constexpr Index kRowBlock = 6;

// `nearness[d]` is the Gaussian of an offset of d cells, of either sign.
void block_degrees(Plane<const float> map, const float* nearness, Index top, Index first,
                   Plane<float> degrees) {
  const Index width = std::min<Index>(kLanes, map.columns - first);
  const Index height = std::min(kRowBlock, map.rows - top);
  Floats own[kRowBlock] = {}, totals[kRowBlock] = {};
  for (Index i = 0; i < height; ++i) own[i] = load_part(map.row(top + i) + first, width);
  for (Index r = 0; r < map.rows; ++r) {
    Floats sums[kRowBlock] = {};
    for (Index c = 0; c < map.columns; ++c) {
      const Floats weights = load(nearness + first - c), other = splat(map(r, c));
#pragma GCC unroll 8
      for (Index i = 0; i < kRowBlock; ++i) sums[i] += abs(own[i] - other) * weights;
    }
#pragma GCC unroll 8
    for (Index i = 0; i < kRowBlock; ++i) totals[i] += sums[i] * nearness[top + i - r];
  }
  for (Index i = 0; i < height; ++i) store_part(degrees.row(top + i) + first, totals[i], width);
}

}  // namespace

void dissimilarity_degrees(Volume<const float> maps, float sigma, Volume<float> degrees) {
  const Index reach = std::max(maps.rows + kRowBlock, maps.columns + kLanes);
  std::vector<float> nearness(2 * reach + 1);
  for (Index d = -reach; d <= reach; ++d) {
    nearness[reach + d] = std::exp(-0.5f * static_cast<float>(d * d) / (sigma * sigma));
  }
  for (Index i = 0; i < maps.frames; ++i) {
    for (Index top = 0; top < maps.rows; top += kRowBlock) {
      for (Index first = 0; first < maps.columns; first += kLanes) {
        block_degrees(maps[i], &nearness[reach], top, first, degrees[i]);
      }
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
