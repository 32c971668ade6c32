#include "saliency/warp.hpp"

#include <cstdint>

namespace ecogaze {

void warp(Volume<const float> maps, Volume<const float> offsets, Volume<float> moved) {
  require(offsets.frames == 2 && offsets.rows == maps.rows && offsets.columns == maps.columns,
          "each cell needs an x and a y offset");
  require(maps[0].size() <= INT32_MAX, "the maps are too large");
  ECOGAZE_DISPATCH(warp_rows)(maps, offsets, moved);
}

}  // namespace ecogaze
