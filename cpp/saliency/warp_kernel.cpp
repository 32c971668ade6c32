#include <algorithm>
#include <vector>

#include "saliency/warp.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

struct Between {
  int first;
  float share;  // of the next cell
};

Between between(float place, int cells) {
  // In this order, NaN becomes 0.
  const float inside = std::min(std::max(0.f, place), static_cast<float>(cells - 1));
  const int first = std::min(static_cast<int>(inside), std::max(cells - 2, 0));
  return {first, inside - first};
}

float mix(float a, float b, float share) { return a + share * (b - a); }

void blend(const float* __restrict map, const int* corners, const float* across, const float* down,
           int count, int right, int below, float* __restrict moved) {
  for (int i = 0; i < count; ++i) {
    const int at = corners[i];
    moved[i] = mix(mix(map[at], map[at + right], across[i]),
                   mix(map[at + below], map[at + below + right], across[i]), down[i]);
  }
}

}  // namespace

void warp_rows(Volume<const float> maps, Volume<const float> offsets, Volume<float> moved) {
  const int rows = maps.rows, columns = maps.columns;
  std::vector<int> corners(columns);
  std::vector<float> across(columns), down(columns);
  for (int r = 0; r < rows; ++r) {
    const float *dx = offsets[0].row(r), *dy = offsets[1].row(r);
    for (int c = 0; c < columns; ++c) {
      const Between x = between(c + dx[c], columns), y = between(r + dy[c], rows);
      corners[c] = y.first * columns + x.first, across[c] = x.share, down[c] = y.share;
    }
    for (Index m = 0; m < maps.frames; ++m) {
      blend(maps[m].data, corners.data(), across.data(), down.data(), columns, columns > 1,
            rows > 1 ? columns : 0, moved[m].row(r));
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
