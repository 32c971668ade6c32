#include "model/foveated_saliency.hpp"

#include "base/threads.hpp"
#include "model/foveation.hpp"
#include "model/summary.hpp"

namespace ecogaze {
namespace {

// Fainter cells hold next to no saliency, so the periphery is not computed.
constexpr float kFaintDeviations = 0.03f, kFaintLab = 0.05f;

// The part of a foveated volume that can hold saliency. On a black background the picture ends
// abruptly, and saliency then reaches beyond it.
Cuboid box_to_measure(Volume<const float> foveated, float faint, Index reach) {
  const Cuboid seen = ECOGAZE_DISPATCH(visible_box)(foveated, faint);
  const Cuboid lit = ECOGAZE_DISPATCH(visible_box)(foveated, 10 * faint);
  if (lit.rows.size() <= 0) return lit;
  const auto cover = [&](Range faintly, Range clearly, Index limit) {
    const Range around = clearly.grown(reach, limit);
    return Range{std::min(faintly.begin, around.begin), std::max(faintly.end, around.end)};
  };
  return {seen.frames, cover(seen.rows, lit.rows, foveated.rows),
          cover(seen.columns, lit.columns, foveated.columns)};
}

// prepare(foveated) may rescale it and returns the box to measure; measure(part, map) does so.
template <typename Prepare, typename Measure>
void for_each_observer(Volume<const float> volume, const Observers& observers, float floor,
                       Volume<float> maps, std::span<float> ranges, int threads, Prepare prepare,
                       Measure measure) {
  require(volume.frames == 3 && volume.rows >= 2 && volume.columns >= 2,
          "expected three planes of at least 2x2 cells");
  require(observers.gaze.columns == 2, "gaze must be (observers, 2)");
  parallel_for(observers.gaze.rows, threads, [&](Index observer) {
    thread_local std::vector<float> foveated_memory, part_memory, result_memory;
    const Cuboid whole{{0, 3}, {0, volume.rows}, {0, volume.columns}};
    const Volume<float> foveated = whole.allocate(foveated_memory);
    const double* gaze = observers.gaze.row(observer);
    foveate(volume, 1, {gaze[0], gaze[1], observers.sigma_x, observers.sigma_y}, foveated, 1);

    const Volume<float> map{maps[observer].data, 1, maps.rows, maps.columns};
    std::fill_n(map.data, map.size(), floor);
    const Cuboid read = prepare(foveated), written{{0, 1}, read.rows, read.columns};
    if (read.rows.size() > 0) {
      const Volume<float> result = written.allocate(result_memory);
      measure(crop(foveated, read, part_memory), result);
      copy_part(written, result, written, map, whole);
    }
    const ValueSummary summary = ECOGAZE_DISPATCH(summarise)(map.data, map.size());
    ranges[observer] = summary.highest - summary.lowest;
  });
}

}  // namespace

void foveated_space_time(Volume<const float> frames, const Observers& observers,
                         const Resemblance& settings, Volume<float> maps, std::span<float> ranges,
                         int threads) {
  for_each_observer(
      frames, observers, kSpaceTimeFloor, maps, ranges, threads,
      [](Volume<float> foveated) {
        const float deviation =
            ECOGAZE_DISPATCH(summarise)(foveated.data, foveated.size()).deviation;
        const float scale = deviation > 0 ? 1 / deviation : 0;
        for (float& value : std::span(foveated.data, foveated.size())) value *= scale;
        return box_to_measure(foveated, kFaintDeviations, kSpaceTimeReach);
      },
      [&](Volume<const float> part, Volume<float> map) {
        ECOGAZE_DISPATCH(space_time_tile)(part, settings, 1, map);
      });
}

void foveated_static(Volume<const float> channels, const Observers& observers,
                     const Resemblance& settings, Volume<float> maps, std::span<float> ranges,
                     int threads) {
  for_each_observer(
      channels, observers, kStaticFloor, maps, ranges, threads,
      [](Volume<float> foveated) { return box_to_measure(foveated, kFaintLab, kStaticReach); },
      [&](Volume<const float> part, Volume<float> map) {
        ECOGAZE_DISPATCH(static_tile)(part, settings, map[0]);
      });
}

}  // namespace ecogaze
