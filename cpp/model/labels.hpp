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

// Where runs begin and end within 64 cells of a row, and how many did so before them. Counting
// these bits finds the runs that touch a place without a search.
struct RunMarks {
  std::uint64_t begins, ends;
  std::int32_t begun, ended;
};

// Writes a row's runs from `first` on, joins them to those of the row above, and returns their end.
// Until components are numbered, a run's `component` is its parent: itself or an earlier run.
ECOGAZE_DECLARE_KERNEL(std::int32_t add_runs(const std::uint8_t* row, Index columns,
                                             const RunMarks* above, RunMarks* marks, Run* runs,
                                             std::int32_t first));
ECOGAZE_DECLARE_KERNEL(void paint_runs(const Run* begin, const Run* end, Index columns,
                                       std::int32_t* row));

}  // namespace ecogaze
