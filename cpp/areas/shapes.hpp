// Which points lie in a shape. Each function sets their flags, and leaves the others as they are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/dispatch.hpp"
#include "base/views.hpp"

namespace ecogaze {

// A point whose x or y is NaN lies in nothing.
struct Probes {
  std::span<const double> x, y;
  std::span<bool> inside;
  double margin_x, margin_y;  // the same distance along each axis, as pixels need not be square

  Probes(std::span<const double> xs, std::span<const double> ys, std::span<bool> flags,
         double across, double down)
      : x(xs), y(ys), inside(flags), margin_x(across), margin_y(down) {
    require(y.size() == x.size() && inside.size() == x.size(), "columns differ in length");
    require((across > 0 && down > 0) || (across == 0 && down == 0), "the margin is not valid");
  }

  Index size() const { return std::ssize(x); }
  bool has_margin() const { return margin_x > 0; }
};

struct Sides {
  double left, top, right, bottom;

  bool operator==(const Sides&) const = default;
  bool hold(double x, double y) const {
    return (x >= left) & (x < right) & (y >= top) & (y < bottom);
  }
  bool are_near(double x, double y, const Probes& probes) const {
    return (x >= left - probes.margin_x) & (x <= right + probes.margin_x) &
           (y >= top - probes.margin_y) & (y <= bottom + probes.margin_y);
  }
};

// The shape between two key frames.
struct Leg {
  double from = 0, until = 0, origin = 0;
  Sides sides{}, speed{};

  bool holds(double time) const { return (time >= from) & (time < until); }
  Sides at(double time) const {
    const double gone = std::max(time - origin, 0.0);
    return {sides.left + gone * speed.left, sides.top + gone * speed.top,
            sides.right + gone * speed.right, sides.bottom + gone * speed.bottom};
  }
};

// Each row of `keys` is time, left, top, right, bottom, in rising time. A row whose sides are NaN
// hides the shape, and the row before it holds until then.
void mark_boxes(const Probes& probes, std::span<const double> time, Plane<const double> keys,
                bool ellipse);

// Marks whole blocks of points of one still leg from `first` on, without a margin; returns their
// end.
ECOGAZE_DECLARE_KERNEL(Index mark_still_box(const Probes& probes, const double* time, Index first,
                                            Leg leg));

// Each row of `corners` is x, y. Where the outline crosses itself, the even-odd rule holds.
void mark_polygon(const Probes& probes, Plane<const double> corners);

// Pixels are numbered by frame, row and column. The mask covers those from edges[0] up to
// edges[1], from edges[2] up to edges[3], and so on. A picture needs no `frame`.
void mark_mask(const Probes& probes, std::span<const std::int64_t> frame,
               std::span<const std::int64_t> edges, Index width, Index height);

}  // namespace ecogaze
