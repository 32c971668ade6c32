#include "model/resemblance.hpp"

#include "base/threads.hpp"
#include "model/box.hpp"

namespace ecogaze {
namespace {

constexpr Index kTileFrames = 16, kTileRows = 64, kTileColumns = 64;

std::vector<Range> split(Range whole, Index longest) {
  const Index count = (whole.size() + longest - 1) / longest;
  std::vector<Range> parts;
  for (Index i = 0; i < count; ++i) {
    parts.push_back(
        {whole.begin + whole.size() * i / count, whole.begin + whole.size() * (i + 1) / count});
  }
  return parts;
}

// Runs measure(input, first frame, output) on tiles that overlap by `reach`, so that their edges
// leave no trace in the part of each that is kept.
template <typename Measure>
void by_tiles(Volume<const float> volume, Index reach, Index frame_reach, Index first_frame,
              Volume<float> maps, int threads, Measure measure) {
  const Cuboid whole{{first_frame, first_frame + maps.frames}, {0, maps.rows}, {0, maps.columns}};
  std::vector<Cuboid> tiles;
  for (Range frames : split(whole.frames, kTileFrames)) {
    for (Range rows : split(whole.rows, kTileRows)) {
      for (Range columns : split(whole.columns, kTileColumns)) {
        tiles.push_back({frames, rows, columns});
      }
    }
  }
  parallel_for(tiles.size(), threads, [&](Index index) {
    const Cuboid& kept = tiles[index];
    const Cuboid read{kept.frames.grown(frame_reach, volume.frames),
                      kept.rows.grown(reach, volume.rows),
                      kept.columns.grown(reach, volume.columns)};
    const Cuboid computed{kept.frames, read.rows, read.columns};
    std::vector<float> input, output;
    const Volume<float> result = computed.allocate(output);
    measure(crop(volume, read, input), kept.frames.begin - read.frames.begin, result);
    copy_part(kept, result, computed, maps, whole);
  });
}

}  // namespace

void self_resemblance(Volume<const float> volume, const Resemblance& settings, Index first_frame,
                      Volume<float> maps, int threads) {
  require(volume.frames >= 2 && volume.rows >= 2 && volume.columns >= 2,
          "the volume needs at least 2 frames, rows and columns");
  require(first_frame >= 0 && first_frame + maps.frames <= volume.frames,
          "the frames asked for are not in the volume");
  by_tiles(volume, kSpaceTimeReach, kSpaceTimeReach, first_frame, maps, threads,
           [&](Volume<const float> tile, Index first, Volume<float> result) {
             ECOGAZE_DISPATCH(space_time_tile)(tile, settings, first, result);
           });
}

void static_self_resemblance(Volume<const float> channels, const Resemblance& settings,
                             Plane<float> map, int threads) {
  require(channels.size() > 0, "the image is empty");
  by_tiles(channels, kStaticReach, channels.frames, 0, {map.data, 1, map.rows, map.columns},
           threads, [&](Volume<const float> tile, Index, Volume<float> result) {
             ECOGAZE_DISPATCH(static_tile)(tile, settings, result[0]);
           });
}

}  // namespace ecogaze
