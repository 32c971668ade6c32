// Single passes between points, maps and bytes.
#pragma once

#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// Writes each point's row * columns + column, or -1 if it is lost or off the frame, and returns how
// many are on it.
ECOGAZE_DECLARE_KERNEL(Index locate(const double* x, const double* y, Index columns, Index rows,
                                    std::span<std::int32_t> pixels));

// Each value times `scale`, rounded. The products must be from 0 to 255.
ECOGAZE_DECLARE_KERNEL(void scale_to_bytes(std::span<const float> values, float scale,
                                           std::uint8_t* bytes));

ECOGAZE_DECLARE_KERNEL(void add_scaled(std::span<const float> values, double scale, double* total));

}  // namespace ecogaze
