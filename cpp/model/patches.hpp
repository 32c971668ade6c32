// Patches (proto-objects) of saliency maps, each described by an ellipse.
#pragma once

#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

struct PatchRule {
  double times_mean;  // the threshold, once the map's minimum is subtracted
  double percentile;  // replaces it if above 0
  double cell_width_px, cell_height_px;
};

// In pixels. `fitted` is 1 for an ellipse fitted to the outline and 0 for the patch's moments.
enum PatchField { kCentreX, kCentreY, kShapeXX, kShapeXY, kShapeYY, kFitted, kPatchFields };

// `patches` is [map, patch, field], the largest first and NaN after the last. `labels` is either
// empty or like `maps`, and then gets each cell's patch from 1, or 0.
void find_patches(Volume<const float> maps, const PatchRule& rule, Volume<double> patches,
                  std::span<std::int64_t> counts, Volume<std::int32_t> labels, int threads);

ECOGAZE_DECLARE_KERNEL(void mark_above(const float* values, Index count, float threshold,
                                       std::uint8_t* mask));

}  // namespace ecogaze
