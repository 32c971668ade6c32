// Runs of equal text or whole numbers, in a column of fixed width.
#pragma once

#include <cstdint>
#include <vector>

#include "base/views.hpp"

namespace ecogaze::readers {

// The first row, and each whose bytes differ from those of the row before.
std::vector<std::int64_t> run_starts(Plane<const std::uint8_t> rows);

}  // namespace ecogaze::readers
