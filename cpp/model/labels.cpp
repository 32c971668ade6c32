#include "model/labels.hpp"

#include "base/threads.hpp"

namespace ecogaze {
namespace {

void number_components(Labelling& found) {
  Run* const runs = found.runs.data();
  std::int32_t count = 0;
  for (std::int32_t index = 0; index < found.first_run.back(); ++index) {
    // A root reads back its own new number, which spares a branch.
    const std::int32_t parent = runs[index].component;
    runs[index].component = count;
    runs[index].component = runs[parent].component;
    count += parent == index;
  }
  found.components.assign(count, {0, INT32_MAX, INT32_MAX, 0, 0, 0, 0});
  for (std::int64_t row = 0; row + 1 < std::ssize(found.first_run); ++row) {
    const Run* const end = runs + found.first_run[row + 1];
    for (const Run* run = runs + found.first_run[row]; run != end; ++run) {
      Component& component = found.components[run->component];
      const std::int64_t length = run->end - run->begin;
      component.area += length;
      component.left = std::min<std::int64_t>(component.left, run->begin);
      component.top = std::min(component.top, row);
      component.right = std::max<std::int64_t>(component.right, run->end);
      component.bottom = row + 1;
      component.twice_sum_x += length * (run->begin + run->end);
      component.twice_sum_y += length * (2 * row + 1);
    }
  }
}

}  // namespace

void find_components(Plane<const std::uint8_t> mask, Labelling& found) {
  require(mask.rows <= 1 << 30 && mask.columns <= 1 << 30 && mask.size() <= 1 << 30,
          "a mask may have at most 2^30 cells");
  const auto add_runs = ECOGAZE_DISPATCH(add_runs);
  std::vector<RunMarks> above(mask.columns / 64 + 1), marks(above.size());
  found.first_run.assign(mask.rows + 1, 0);
  for (Index row = 0; row < mask.rows; ++row, above.swap(marks)) {
    const std::int32_t first = found.first_run[row];
    const std::size_t room = first + mask.columns / 2 + 2;
    if (found.runs.size() < room) found.runs.resize(room);
    found.first_run[row + 1] =
        add_runs(mask.row(row), mask.columns, above.data(), marks.data(), found.runs.data(), first);
  }
  found.runs.resize(found.first_run.back());
  number_components(found);
}

void paint_labels(const Labelling& found, Plane<std::int32_t> labels, int threads) {
  constexpr Index kBandRows = 256;
  const auto paint_runs = ECOGAZE_DISPATCH(paint_runs);
  const Run* runs = found.runs.data();
  parallel_for((labels.rows + kBandRows - 1) / kBandRows, threads, [&](Index band) {
    for (Index row = band * kBandRows; row < std::min(labels.rows, (band + 1) * kBandRows); ++row) {
      paint_runs(runs + found.first_run[row], runs + found.first_run[row + 1], labels.columns,
                 labels.row(row));
    }
  });
}

}  // namespace ecogaze
