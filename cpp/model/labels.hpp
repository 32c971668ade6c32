// 8-connected components of a mask, found on its runs of set cells.
#pragma once

#include <cstdint>
#include <vector>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

struct Run {
  std::int32_t begin, end, component;
};

struct Component {
  std::int64_t area, left, top, right, bottom;  // right and bottom are exclusive
  std::int64_t twice_sum_x, twice_sum_y;        // of the cells' centres
};

// Components are numbered from 0 in the order of their first cell, reading along the rows.
struct Labelling {
  std::vector<Run> runs;
  std::vector<std::int32_t> first_run;  // of each row, and one past the last
  std::vector<Component> components;
};

// Any cell other than 0 is set. `found` keeps its memory between calls.
void find_components(Plane<const std::uint8_t> mask, Labelling& found);
// Writes 0 for the background and each component's number plus 1.
void paint_labels(const Labelling& found, Plane<std::int32_t> labels, int threads);

// Writes a row's runs and returns their number. Needs room for (columns + 1) / 2 + 1 of them.
ECOGAZE_DECLARE_KERNEL(Index find_runs(const std::uint8_t* row, Index columns, Run* runs));
ECOGAZE_DECLARE_KERNEL(void paint_runs(const Run* begin, const Run* end, Index columns,
                                       std::int32_t* row));

}  // namespace ecogaze
