#include "model/patches.hpp"

#include <cmath>
#include <numeric>

#include "base/threads.hpp"
#include "model/ellipse.hpp"
#include "model/labels.hpp"
#include "model/summary.hpp"

namespace ecogaze {
namespace {

constexpr std::int64_t kFewestCellsToFit = 5;
// A fit with semi-axes this many times those of the patch's moments has run away.
constexpr double kLargestFit = 1.5;

float threshold_of(Plane<const float> map, const PatchRule& rule) {
  if (rule.percentile > 0) {
    std::vector<float> values(map.data, map.data + map.size());
    const auto rank = values.begin() + static_cast<Index>(rule.percentile / 100 * (map.size() - 1));
    std::nth_element(values.begin(), rank, values.end());
    return *rank;
  }
  const ValueSummary summary = ECOGAZE_DISPATCH(summarise)(map.data, map.size());
  const double above_lowest = std::max(0.f, summary.mean - summary.lowest);
  return static_cast<float>(
      std::min<double>(summary.highest, summary.lowest + rule.times_mean * above_lowest));
}

template <typename Visit>
void for_each_run(const Labelling& found, std::int32_t component, Visit visit) {
  for (Index row = found.components[component].top; row < found.components[component].bottom;
       ++row) {
    for (Index run = found.first_run[row]; run < found.first_run[row + 1]; ++run) {
      if (found.runs[run].component == component) visit(row, found.runs[run]);
    }
  }
}

// The filled ellipse with the patch's own centre and second moments.
Ellipse ellipse_of_moments(const Labelling& found, std::int32_t component) {
  const Component& patch = found.components[component];
  const double area = static_cast<double>(patch.area);
  Ellipse shape{patch.twice_sum_x / (2 * area), patch.twice_sum_y / (2 * area), 0, 0, 0};
  for_each_run(found, component, [&](Index row, const Run& run) {
    const double length = run.end - run.begin, weight = 4 * length / area;
    const double dx = (run.begin + run.end) / 2. - shape.x, dy = row + 0.5 - shape.y;
    shape.xx += weight * (dx * dx + length * length / 12);
    shape.xy += weight * dx * dy;
    shape.yy += weight * (dy * dy + 1. / 12);
  });
  return shape;
}

// Fits the outer ends of the patch's rows and columns, which leaves out the rims of holes.
std::optional<Ellipse> ellipse_of_outline(const Labelling& found, std::int32_t component) {
  const Component& patch = found.components[component];
  const Index rows = patch.bottom - patch.top, columns = patch.right - patch.left;
  if (patch.area < kFewestCellsToFit || rows == 1 || columns == 1) return std::nullopt;
  // Each row, then each column, has (x, y) of its first end and of its last.
  thread_local std::vector<double> memory;
  memory.assign(4 * (rows + columns), -1);
  const Plane<double> ends{memory.data(), rows + columns, 4};
  const auto extend = [&](Index line, double x0, double y0, double x1, double y1) {
    double* end = ends.row(line);
    if (end[0] < 0) end[0] = x0, end[1] = y0;
    end[2] = x1, end[3] = y1;
  };
  for_each_run(found, component, [&](Index row, const Run& run) {
    extend(row - patch.top, run.begin, row + 0.5, run.end, row + 0.5);
    for (Index c = run.begin; c < run.end; ++c) {
      extend(rows + c - patch.left, c + 0.5, row, c + 0.5, row + 1);
    }
  });
  return fit_ellipse({ends.data, 2 * ends.rows, 2});
}

void describe(const Labelling& found, std::int32_t component, const PatchRule& rule,
              double* fields) {
  const Ellipse moments = ellipse_of_moments(found, component);
  const std::optional<Ellipse> fit = ellipse_of_outline(found, component);
  const Component& box = found.components[component];
  const bool fitted =
      fit && fit->xx + fit->yy < kLargestFit * kLargestFit * (moments.xx + moments.yy) &&
      fit->x > box.left && fit->x < box.right && fit->y > box.top && fit->y < box.bottom;
  const Ellipse& shape = fitted ? *fit : moments;
  fields[kCentreX] = shape.x * rule.cell_width_px;
  fields[kCentreY] = shape.y * rule.cell_height_px;
  fields[kShapeXX] = shape.xx * rule.cell_width_px * rule.cell_width_px;
  fields[kShapeXY] = shape.xy * rule.cell_width_px * rule.cell_height_px;
  fields[kShapeYY] = shape.yy * rule.cell_height_px * rule.cell_height_px;
  fields[kFitted] = fitted;
}

}  // namespace

void find_patches(Volume<const float> maps, const PatchRule& rule, Volume<double> patches,
                  std::span<std::int64_t> counts, Volume<std::int32_t> labels, int threads) {
  require(maps.rows > 0 && maps.columns > 0, "a saliency map is empty");
  require(rule.percentile >= 0 && rule.percentile <= 100, "the percentile must be from 0 to 100");
  parallel_for(maps.frames, threads, [&](Index index) {
    thread_local std::vector<std::uint8_t> mask;
    thread_local Labelling found;
    const Plane<const float> map = maps[index];
    mask.resize(map.size());
    ECOGAZE_DISPATCH(mark_above)(map.data, map.size(), threshold_of(map, rule), mask.data());
    find_components({mask.data(), map.rows, map.columns}, found);

    std::vector<std::int32_t> order(found.components.size());
    std::iota(order.begin(), order.end(), 0);
    const Index count = counts[index] = std::min(patches.rows, std::ssize(order));
    std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](int a, int b) {
      return std::pair(-found.components[a].area, a) < std::pair(-found.components[b].area, b);
    });
    std::fill_n(patches[index].data, patches[index].size(), NAN);
    for (Index p = 0; p < count; ++p) describe(found, order[p], rule, patches[index].row(p));

    if (labels.frames == 0) return;
    std::fill_n(labels[index].data, map.size(), 0);
    for (std::int32_t p = 0; p < count; ++p) {
      for_each_run(found, order[p], [&](Index row, const Run& run) {
        std::fill(labels[index].row(row) + run.begin, labels[index].row(row) + run.end, p + 1);
      });
    }
  });
}

}  // namespace ecogaze
