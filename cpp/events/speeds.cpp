#include "events/speeds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/threads.hpp"

namespace ecogaze {
namespace {

// One wild position must not use up the precision of the sums for all that follow it.
constexpr double kFarthest = 1e7;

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

template <typename Value>
void measure_stretch(const Samples& samples, Index begin, Index end, double half, double tolerance,
                     Value* speeds) {
  const double* time = samples.time;
  const double start = time[begin], stop = time[end - 1];
  const double margin = std::min(half, (stop - start) / 2);
  const auto advance = [&](Cursor& cursor) {
    cursor.time += time[cursor.row] - start;
    cursor.x += std::clamp(samples.x[cursor.row], -kFarthest, kFarthest);
    cursor.y += std::clamp(samples.y[cursor.row], -kFarthest, kFarthest);
    ++cursor.row;
  };

  Cursor low{begin}, middle{begin}, high{begin};
  for (Index i = begin; i < end; ++i) {
    const double centre = std::min(std::max(time[i], start + margin), stop - margin);
    while (middle.row < end - 1 && time[middle.row] < centre - tolerance) advance(middle);
    while (low.row < middle.row - 1 && time[low.row] < centre - half - tolerance) advance(low);
    while (high.row < end &&
           (high.row <= middle.row || time[high.row] <= centre + half + tolerance)) {
      advance(high);
    }
    // Differences of means, each times both counts, which cancel.
    const auto before = static_cast<double>(middle.row - low.row);
    const auto after = static_cast<double>(high.row - middle.row);
    const auto change = [&](double Cursor::* sum) {
      return (high.*sum - middle.*sum) * before - (middle.*sum - low.*sum) * after;
    };
    const double x = change(&Cursor::x), y = change(&Cursor::y), elapsed = change(&Cursor::time);
    store(speeds[i], x, y, elapsed > 0 ? elapsed : std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace

template <typename Value>
void measure_speeds(const Samples& samples, double window, double tolerance, Value* speeds,
                    int threads) {
  parallel_for(samples.stretches(), threads, [&](Index i) {
    measure_stretch(samples, samples.edges[i], samples.edges[i + 1], window / 2, tolerance, speeds);
  });
}

template void measure_speeds(const Samples&, double, double, double*, int);
template void measure_speeds(const Samples&, double, double, std::complex<double>*, int);

}  // namespace ecogaze
