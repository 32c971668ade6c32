// The frame is cut into upright strips. Only rows that hold a spot near a strip are blurred across
// it, into "lines", and only those lines are blurred down.
#include <algorithm>
#include <memory>

#include "base/simd.hpp"
#include "maps/density.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr Index kStripColumns = 2 * kLanes;
// Rows that are summed together, in as many registers as the path has.
constexpr Index kBlockRows = kVectorBytes == 64 ? 12 : 6;
static_assert(kStripColumns <= kBellMargin && kBlockRows <= kBellMargin);

struct Line {
  Floats left, right;
};

// The lines of one strip that reach the rows in hand are first to last; its own stop at `end`.
struct Strip {
  Index first, last, end;
};

struct Lines {
  std::unique_ptr<Line[]> values;
  std::vector<std::int32_t> rows;
  std::vector<Strip> strips;
};

Lines blur_across(std::span<const Spot> spots, const float* bell, Index radius, const Box& box) {
  const auto is_near = [&](const Spot& spot) {
    return spot.row >= box.top - radius && spot.row < box.top + box.rows + radius &&
           spot.column >= box.left - radius && spot.column < box.left + box.columns + radius;
  };
  std::vector<Spot> near;
  std::ranges::copy_if(spots, std::back_inserter(near), is_near);
  const Index strips = round_up(box.columns, kStripColumns) / kStripColumns;
  Lines lines{nullptr, {}, std::vector<Strip>(strips)};
  if (near.empty()) return lines;

  const auto [highest, lowest] = std::ranges::minmax(near, {}, &Spot::row);
  const Index span = lowest.row - highest.row + 1;
  const Index most = std::min(strips * span, std::ssize(near) * (2 * radius / kStripColumns + 2));
  lines.values.reset(new Line[most]);
  lines.rows.resize(most + 1);
  std::vector<std::int32_t> spots_in_row(span), line_of_row(span);
  auto from = near.begin(), to = near.begin();
  std::int32_t count = 0;
  for (Index strip = 0; strip < strips; ++strip) {
    const Index left = box.left + strip * kStripColumns, first = count;
    for (; to != near.end() && to->column < left + kStripColumns + radius; ++to) {
      ++spots_in_row[to->row - highest.row];
    }
    for (; from != to && from->column < left - radius; ++from) {
      --spots_in_row[from->row - highest.row];
    }
    for (std::int32_t row = 0; row < span && from != to; ++row) {
      line_of_row[row] = count;
      lines.rows[count] = row + highest.row;
      count += spots_in_row[row] > 0;
    }
    std::fill(lines.values.get() + first, lines.values.get() + count, Line{});
    for (auto spot = from; spot != to; ++spot) {
      Line& line = lines.values[line_of_row[spot->row - highest.row]];
      const float* weights = bell + (left - spot->column);
      line.left += load(weights) * static_cast<float>(spot->weight);
      line.right += load(weights + kLanes) * static_cast<float>(spot->weight);
    }
    lines.strips[strip] = {first, first, count};
  }
  return lines;
}

// Writes `rows` by `columns` values of one strip, from the frame's row `top`.
ECOGAZE_INLINE void blur_down(const Lines& lines, const Strip& strip, const float* bell, Index top,
                              Index rows, Index columns, Plane<float> target) {
  Floats left[kBlockRows] = {}, right[kBlockRows] = {};
  for (Index i = strip.first; i < strip.last; ++i) {
    const float* weights = bell + (top - lines.rows[i]);
    const Line line = lines.values[i];
#pragma GCC unroll 12
    for (Index r = 0; r < kBlockRows; ++r) {
      left[r] += line.left * weights[r];
      right[r] += line.right * weights[r];
    }
  }
#pragma GCC unroll 12
  for (Index r = 0; r < kBlockRows; ++r) {
    if (r >= rows) break;
    if (columns == kStripColumns) {
      store(target.row(r), left[r]);
      store(target.row(r) + kLanes, right[r]);
    } else {
      const Line part{left[r], right[r]};
      std::memcpy(target.row(r), &part, columns * sizeof(float));
    }
  }
}

}  // namespace

void draw_spots(std::span<const Spot> spots, const float* bell, Index radius, const Box& box,
                float* values) {
  Lines lines = blur_across(spots, bell, radius, box);
  for (Index done = 0; done < box.rows; done += kBlockRows) {
    const Index top = box.top + done, rows = std::min(kBlockRows, box.rows - done);
    Index left = 0;
    for (Strip& strip : lines.strips) {
      while (strip.last < strip.end && lines.rows[strip.last] < top + rows + radius) ++strip.last;
      while (strip.first < strip.last && lines.rows[strip.first] < top - radius) ++strip.first;
      blur_down(lines, strip, bell, top, rows, std::min(kStripColumns, box.columns - left),
                {values + done * box.columns + left, rows, box.columns});
      left += kStripColumns;
    }
  }
}

void scale_and_round(std::span<float> values, float scale) {
  for (float& value : values) value = static_cast<float>(static_cast<int>(value * scale + 0.5f));
}

}  // namespace ecogaze::ECOGAZE_PATH
