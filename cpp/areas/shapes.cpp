#include "areas/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace ecogaze {
namespace {

// Files hold times to a microsecond, so a key frame's own rounded time must still belong to it.
constexpr double kRounding = 1e-6;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double squared(double value) { return value * value; }

// Whether (x, y), outside an ellipse of half axes a and b about the origin, is within 1 of it.
// The nearest point is (a² x / (a² + t), b² y / (b² + t)), for the t that puts it on the outline.
bool is_near_ellipse(double x, double y, double a, double b) {
  double low = 0, high = std::hypot(a * x, b * y);
  for (int step = 0; step < 60; ++step) {
    const double t = (low + high) / 2, u = x / (a * a + t), v = y / (b * b + t);
    const bool is_short = squared(a * u) + squared(b * v) > 1;
    const bool is_near = squared(t * u) + squared(t * v) <= 1;
    // The distance rises with t, so a bound on t may already settle it.
    if (is_short != is_near) return is_near;
    (is_short ? low : high) = t;
  }
  return true;
}

bool in_ellipse(const Sides& box, double x, double y, const Probes& probes) {
  const double a = (box.right - box.left) / 2, b = (box.bottom - box.top) / 2;
  const double u = x - box.left - a, v = y - box.top - b;
  if (squared(u / a) + squared(v / b) <= 1) return true;
  const double across = probes.margin_x, down = probes.margin_y;
  return probes.has_margin() && is_near_ellipse(u / across, v / down, a / across, b / down);
}

bool in_box(const Sides& box, double x, double y, const Probes& probes) {
  if (!probes.has_margin()) return box.hold(x, y);
  const double across = std::max({box.left - x, x - box.right, 0.0}) / probes.margin_x;
  const double down = std::max({box.top - y, y - box.bottom, 0.0}) / probes.margin_y;
  return squared(across) + squared(down) <= 1;
}

Leg leg_at(double time, Plane<const double> keys) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  constexpr Sides kHidden{kNan, kNan, kNan, kNan};
  Index begun = 0;
  for (Index end = keys.rows; begun < end;) {
    const Index middle = (begun + end) / 2;
    keys(middle, 0) - kRounding <= time ? begun = middle + 1 : end = middle;
  }
  if (begun == 0) return {-kInfinity, keys(0, 0) - kRounding, 0, kHidden};
  const double* key = keys.row(begun - 1);
  Leg leg{key[0] - kRounding, key[0] + kRounding, key[0], {key[1], key[2], key[3], key[4]}};
  if (begun == keys.rows) return time < leg.until ? leg : Leg{leg.until, kInfinity, 0, kHidden};
  const double* next = keys.row(begun);
  leg.until = next[0] - kRounding;
  if (!std::isnan(next[1])) {
    const auto speed = [&](int side) { return (next[side] - key[side]) / (next[0] - key[0]); };
    leg.speed = {speed(1), speed(2), speed(3), speed(4)};
  }
  return leg;
}

bool in_polygon(Plane<const double> corners, double x, double y, const Probes& probes) {
  bool inside = false;
  for (Index i = 0, before = corners.rows - 1; i < corners.rows; before = i++) {
    const double x0 = corners(before, 0) - x, y0 = corners(before, 1) - y;
    const double x1 = corners(i, 0) - x, y1 = corners(i, 1) - y;
    if ((y0 > 0) != (y1 > 0) && x0 + (x1 - x0) * y0 / (y0 - y1) > 0) inside = !inside;
    if (!probes.has_margin()) continue;
    const double u = x0 / probes.margin_x, du = (x1 - x0) / probes.margin_x;
    const double v = y0 / probes.margin_y, dv = (y1 - y0) / probes.margin_y;
    const double length = du * du + dv * dv;
    const double along = length > 0 ? std::clamp(-(u * du + v * dv) / length, 0.0, 1.0) : 0;
    if (squared(u + along * du) + squared(v + along * dv) <= 1) return true;
  }
  return inside;
}

// Gaze stays on a few rows for long, so each row keeps the run in which its last point fell.
void mark_pixels(const Probes probes, std::span<const std::int64_t> frame,
                 std::span<const std::int64_t> edges, Index width, Index height) {
  struct Run {
    std::int64_t first = 0, end = 0;
    bool is_covered = false;
  };
  constexpr Index kKept = 1024;
  std::vector<Run> runs(kKept);
  const Sides whole{0, 0, static_cast<double>(width), static_cast<double>(height)};
  for (Index i = 0; i < probes.size(); ++i) {
    const std::int64_t shown = frame.empty() ? 0 : frame[i];
    if (shown < 0 || !whole.hold(probes.x[i], probes.y[i])) continue;
    const auto row = static_cast<Index>(probes.y[i]);
    const std::int64_t pixel = (shown * height + row) * width + static_cast<Index>(probes.x[i]);
    Run& run = runs[row & (kKept - 1)];
    if (pixel < run.first || pixel >= run.end) {
      const auto after = std::ranges::upper_bound(edges, pixel);
      run = {after == edges.begin() ? 0 : after[-1], after == edges.end() ? INT64_MAX : *after,
             (after - edges.begin()) % 2 == 1};
    }
    probes.inside[i] |= run.is_covered;
  }
}

}  // namespace

void mark_boxes(const Probes& given, std::span<const double> time, Plane<const double> keys,
                bool ellipse) {
  require(std::ssize(time) == given.size(), "columns differ in length");
  require(keys.rows > 0 && keys.columns == 5, "a key frame is a time and four sides");
  const Probes probes = given;  // a copy, which the stores of flags cannot change
  Leg leg;
  for (Index i = 0; i < probes.size(); ++i) {
    if (!leg.holds(time[i])) {
      leg = leg_at(time[i], keys);
      if (leg.speed == Sides{} && !ellipse && !probes.has_margin()) {
        // The point after the blocks may be of another leg, so the loop goes on from their last.
        i = std::max(i, ECOGAZE_DISPATCH(mark_still_box)(given, time.data(), i, leg) - 1);
      }
    }
    const Sides box = leg.at(time[i]);
    const double x = probes.x[i], y = probes.y[i];
    if (!box.are_near(x, y, probes)) continue;
    probes.inside[i] |= ellipse ? in_ellipse(box, x, y, probes) : in_box(box, x, y, probes);
  }
}

void mark_polygon(const Probes& probes, Plane<const double> corners) {
  require(corners.columns == 2, "a corner is an x and a y");
  Sides bounds{kInfinity, kInfinity, -kInfinity, -kInfinity};
  for (Index i = 0; i < corners.rows; ++i) {
    bounds = {std::min(bounds.left, corners(i, 0)), std::min(bounds.top, corners(i, 1)),
              std::max(bounds.right, corners(i, 0)), std::max(bounds.bottom, corners(i, 1))};
  }
  for (Index i = 0; i < probes.size(); ++i) {
    const double x = probes.x[i], y = probes.y[i];
    if (bounds.are_near(x, y, probes)) probes.inside[i] |= in_polygon(corners, x, y, probes);
  }
}

void mark_mask(const Probes& probes, std::span<const std::int64_t> frame,
               std::span<const std::int64_t> edges, Index width, Index height) {
  require(frame.empty() || std::ssize(frame) == probes.size(), "columns differ in length");
  require(width > 0 && height > 0, "the mask has no pixels");
  const Sides whole{0, 0, static_cast<double>(width), static_cast<double>(height)};
  const auto pixel = [](double position, Index count) {
    return static_cast<Index>(std::clamp(position, 0.0, static_cast<double>(count - 1)));
  };
  if (!probes.has_margin()) return mark_pixels(probes, frame, edges, width, height);
  for (Index i = 0; i < probes.size(); ++i) {
    const double x = probes.x[i], y = probes.y[i];
    const std::int64_t shown = frame.empty() ? 0 : frame[i];
    if (shown < 0 || !whole.are_near(x, y, probes) || !in_box(whole, x, y, probes)) continue;
    auto edge = edges.begin();
    const Index last_row = pixel(y + probes.margin_y, height);
    for (Index row = pixel(y - probes.margin_y, height); row <= last_row; ++row) {
      const double top = static_cast<double>(row), away = std::max({top - y, y - top - 1, 0.0});
      const double left_over = 1 - squared(away / probes.margin_y);
      const double reach = probes.margin_x * std::sqrt(std::max(left_over, 0.0));
      if (x + reach < 0 || x - reach > whole.right) continue;
      const std::int64_t start = (shown * height + row) * width;
      const std::int64_t first = start + pixel(x - reach, width);
      if (edge != edges.end() && *edge <= first) edge = std::upper_bound(edge, edges.end(), first);
      if (edge == edges.end()) break;
      if ((edge - edges.begin()) % 2 == 1 || *edge <= start + pixel(x + reach, width)) {
        probes.inside[i] = true;
        break;
      }
    }
  }
}

}  // namespace ecogaze
