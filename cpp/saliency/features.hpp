// The early visual features of Itti and Koch, and their centre-surround contrast.
#pragma once

#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"
#include "saliency/separable.hpp"

namespace ecogaze {

// The planes of a stack of features, all scaled to about grey levels.
namespace feature {
inline constexpr Index kDirections = 4;
inline constexpr Index kIntensity = 0, kRedGreen = 1, kBlueYellow = 2, kOrientation = 3,
                       kFlicker = kOrientation + kDirections, kMotion = kFlicker + 1,
                       kCount = kMotion + kDirections;
}  // namespace feature

// Contrast under this is rounding error, and counts as none.
inline constexpr float kLeastContrast = 0.05f;

// From [row, column, RGB] in 0-255 to the first three features.
void opponent_channels(Volume<const float> rgb, Volume<float> channels);

// All features from the first three. Without `earlier` features, flicker and motion are 0.
void early_features(Volume<const float> channels, const Volume<const float>* earlier,
                    Volume<float> features);

// contrast[i] = shrink(|centre[i] - enlarge(surround[i])|). Where `normalised`, each is weighted by
// its `peak_weight` before it is shrunk.
void centre_surround(Volume<const float> centre, Volume<const float> surround,
                     const SeparableFilter& enlarge, const SeparableFilter& shrink, bool normalised,
                     Volume<float> contrast);

// The factor of Itti's operator N: (1 - m)² / max(peak, floor), where m is the mean height of the
// other local maxima above a tenth of the peak, as a share of the peak.
ECOGAZE_DECLARE_KERNEL(float peak_weight(Plane<const float> map, float floor));

ECOGAZE_DECLARE_KERNEL(void split_opponents(Volume<const float> rgb, Volume<float> channels));
ECOGAZE_DECLARE_KERNEL(void oriented_energy(Plane<const float> intensity, Volume<float> energy));
ECOGAZE_DECLARE_KERNEL(void temporal_features(Volume<const float> earlier, Volume<float> features));
// values = |values - others|, less kLeastContrast
ECOGAZE_DECLARE_KERNEL(void contrast_with(const float* others, std::span<float> values));

}  // namespace ecogaze
