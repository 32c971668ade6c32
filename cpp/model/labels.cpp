#include "model/labels.hpp"

#include "base/threads.hpp"

namespace ecogaze {
namespace {

// Until the components are numbered, a run's `component` is its parent: itself or an earlier run.
std::int32_t root_of(Run* runs, std::int32_t run) {
  do {
    run = runs[run].component = runs[runs[run].component].component;
  } while (runs[run].component != run);
  return run;
}

// Joins the runs from `first` to `end` with those they touch in the row before, from `above` on.
// On speckled masks branches cannot be predicted, so the touching pairs are listed without any.
void join_rows(Run* runs, std::int32_t above, std::int32_t first, std::int32_t end,
               std::pair<std::int32_t, std::int32_t>* touching) {
  Index pairs = 0;
  for (std::int32_t run = first; run < end; ++run) runs[run].component = run;
  for (std::int32_t run = first; run < end && above < first;) {
    touching[pairs] = {above, run};
    pairs += (runs[above].end >= runs[run].begin) & (runs[above].begin <= runs[run].end);
    const bool above_ends_first = runs[above].end <= runs[run].end;
    above += above_ends_first;
    run += !above_ends_first;
  }
  for (Index pair = 0; pair < pairs; ++pair) {
    const auto [upper, lower] = touching[pair];
    // The lower run is new, so its parent is still a root.
    const std::int32_t a = root_of(runs, upper), b = runs[lower].component;
    runs[std::max(a, b)].component = runs[lower].component = std::min(a, b);
  }
}

void number_components(Labelling& found) {
  found.components.clear();
  for (std::int64_t row = 0; row + 1 < std::ssize(found.first_run); ++row) {
    for (std::int32_t index = found.first_run[row]; index < found.first_run[row + 1]; ++index) {
      Run& run = found.runs[index];
      if (run.component == index) {
        run.component = static_cast<std::int32_t>(found.components.size());
        found.components.push_back({0, run.begin, row, run.end, row, 0, 0});
      } else {
        run.component = found.runs[run.component].component;
      }
      Component& component = found.components[run.component];
      const std::int64_t length = run.end - run.begin;
      component.area += length;
      component.left = std::min<std::int64_t>(component.left, run.begin);
      component.right = std::max<std::int64_t>(component.right, run.end);
      component.bottom = row + 1;
      component.twice_sum_x += length * (run.begin + run.end);
      component.twice_sum_y += length * (2 * row + 1);
    }
  }
}

}  // namespace

void find_components(Plane<const std::uint8_t> mask, Labelling& found) {
  require(mask.rows <= 1 << 30 && mask.columns <= 1 << 30 && mask.size() <= 1 << 30,
          "a mask may have at most 2^30 cells");
  const auto find_runs = ECOGAZE_DISPATCH(find_runs);
  std::vector<std::pair<std::int32_t, std::int32_t>> touching(mask.columns + 2);
  found.first_run.assign(mask.rows + 1, 0);
  for (Index row = 0; row < mask.rows; ++row) {
    const std::int32_t first = found.first_run[row];
    const std::size_t room = first + mask.columns / 2 + 2;
    if (found.runs.size() < room) found.runs.resize(room);
    const auto end = first + static_cast<std::int32_t>(
                                 find_runs(mask.row(row), mask.columns, &found.runs[first]));
    found.first_run[row + 1] = end;
    join_rows(found.runs.data(), row > 0 ? found.first_run[row - 1] : 0, first, end,
              touching.data());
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
