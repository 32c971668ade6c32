// Which points lie in a shape. Each function sets their flags, and leaves the others as they are.
#pragma once

#include <cstdint>
#include <span>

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

// Each row of `keys` is time, left, top, right, bottom, in rising time. A row whose sides are NaN
// hides the shape, and the row before it holds until then.
void mark_boxes(const Probes& probes, std::span<const double> time, Plane<const double> keys,
                bool ellipse);

// Each row of `corners` is x, y. Where the outline crosses itself, the even-odd rule holds.
void mark_polygon(const Probes& probes, Plane<const double> corners);

// Pixels are numbered by frame, row and column. The mask covers those from edges[0] up to
// edges[1], from edges[2] up to edges[3], and so on.
void mark_mask(const Probes& probes, std::span<const std::int64_t> frame,
               std::span<const std::int64_t> edges, Index width, Index height);

}  // namespace ecogaze
