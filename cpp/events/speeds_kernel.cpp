#include <algorithm>
#include <cmath>
#include <limits>

#include "events/speeds.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// One wild position must not use up the precision of the sums for all that follow it.
constexpr double kFarthest = 1e7;
// While samples are evenly spaced, the window keeps its shape, and runs of them are done at once.
constexpr Index kStride = 32, kLongestRun = 512, kWidestWindow = 512;

// The sums over a stretch's samples before `row`.
struct Cursor {
  Index row;
  double time = 0, x = 0, y = 0;
};

void store(double& speed, double x, double y, double elapsed) {
  speed = std::sqrt(x * x + y * y) / elapsed;
}

void store(std::complex<double>& velocity, double x, double y, double elapsed) {
  velocity = {x / elapsed, y / elapsed};
}

// The two halves of the window: from `low` up to `middle`, and from there up to `high`.
class Window {
 public:
  Window(const Samples& samples, Index begin, Index end, double half, double tolerance)
      : samples_(samples),
        end_(end),
        half_(half),
        tolerance_(tolerance),
        start_(samples.time[begin]),
        low_{begin},
        middle_{begin},
        high_{begin} {
    const double stop = samples.time[end - 1], margin = std::min(half, (stop - start_) / 2);
    earliest_ = start_ + margin, latest_ = stop - margin;
  }

  template <typename Value>
  void measure(Index row, Value& speed) {
    const double* time = samples_.time;
    const double centre = std::min(std::max(time[row], earliest_), latest_);
    while (middle_.row < end_ - 1 && time[middle_.row] < centre - tolerance_) advance(middle_);
    while (low_.row < middle_.row - 1 && time[low_.row] < centre - half_ - tolerance_) {
      advance(low_);
    }
    while (high_.row < end_ &&
           (high_.row <= middle_.row || time[high_.row] <= centre + half_ + tolerance_)) {
      advance(high_);
    }
    compare(low_, middle_, high_, speed);
  }

  // Measures the samples from `row` on for which the window only moves on by one; returns how many.
  template <typename Value>
  Index measure_run(Index row, Value* speeds) {
    const Index before = middle_.row - low_.row, width = high_.row - low_.row;
    Index count = 0;
    while (count < kLongestRun && width <= kWidestWindow && slides(row, count)) count += kStride;
    if (count == 0) return 0;
    double time[kLongestRun + kWidestWindow], x[std::size(time)], y[std::size(time)];
    Cursor summed = low_;
    for (Index i = 0; i < count + width; ++i) {
      advance(summed);
      time[i] = summed.time, x[i] = summed.x, y[i] = summed.y;
    }
    const auto at = [&](Index i) { return Cursor{0, time[i], x[i], y[i]}; };
    for (Index i = 0; i < count; ++i) compare(at(i), at(i + before), at(i + width), speeds[i]);
    const Index first = low_.row;
    for (Cursor* cursor : {&low_, &middle_, &high_}) {
      const Index i = cursor->row - first + count - 1;
      *cursor = {cursor->row + count, time[i], x[i], y[i]};
    }
    return count;
  }

 private:
  void advance(Cursor& cursor) const {
    cursor.time += samples_.time[cursor.row] - start_;
    cursor.x += std::clamp(samples_.x[cursor.row], -kFarthest, kFarthest);
    cursor.y += std::clamp(samples_.y[cursor.row], -kFarthest, kFarthest);
    ++cursor.row;
  }

  // Whether `measure` would move each cursor by one for all of the stride after `done` samples.
  bool slides(Index row, Index done) const {
    if (std::max(high_.row, row) + done + kStride >= end_ || low_.row == middle_.row) return false;
    const double *time = samples_.time + done, *centre = time + row;
    if (centre[0] < earliest_ || centre[kStride - 1] > latest_) return false;
    const double *low = time + low_.row, *middle = time + middle_.row, *high = time + high_.row;
    const bool one_before = middle - low == 1, one_after = high - middle == 1;
    Index holds = 1;
    for (Index i = 0; i < kStride; ++i) {
      const double now = centre[i] - tolerance_, from = centre[i] - half_ - tolerance_;
      const double until = centre[i] + half_ + tolerance_;
      holds &= (middle[i] < now) & (middle[i + 1] >= now) & (low[i] < from) &
               (one_before | (low[i + 1] >= from)) & (one_after | (high[i] <= until)) &
               (high[i + 1] > until);
    }
    return holds;
  }

  // Differences of means, each times both counts, which cancel.
  template <typename Value>
  void compare(const Cursor& low, const Cursor& middle, const Cursor& high, Value& speed) const {
    const auto before = static_cast<double>(middle_.row - low_.row);
    const auto after = static_cast<double>(high_.row - middle_.row);
    const auto change = [&](double Cursor::* sum) {
      return (high.*sum - middle.*sum) * before - (middle.*sum - low.*sum) * after;
    };
    const double x = change(&Cursor::x), y = change(&Cursor::y), elapsed = change(&Cursor::time);
    store(speed, x, y, elapsed > 0 ? elapsed : std::numeric_limits<double>::quiet_NaN());
  }

  const Samples samples_;
  const Index end_;
  const double half_, tolerance_, start_;
  double earliest_, latest_;  // of the window's centre
  Cursor low_, middle_, high_;
};

}  // namespace

template <typename Value>
void measure_stretch(const Samples& samples, Index begin, Index end, double half, double tolerance,
                     Value* speeds) {
  Window window(samples, begin, end, half, tolerance);
  for (Index row = begin; row < end;) {
    for (const Index stop = std::min(row + kStride, end); row < stop; ++row) {
      window.measure(row, speeds[row - begin]);
    }
    while (const Index count = window.measure_run(row, speeds + (row - begin))) row += count;
  }
}

template void measure_stretch(const Samples&, Index, Index, double, double, double*);
template void measure_stretch(const Samples&, Index, Index, double, double, std::complex<double>*);

}  // namespace ecogaze::ECOGAZE_PATH
