// The frame is cut into upright strips. Only rows that hold a spot near a strip are blurred across
// it, into "lines", and only those lines are blurred down.
#include <algorithm>
#include <memory>

#include "maps/density.hpp"
#include "maps/lanes.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

constexpr Index kStripColumns = 2 * kLanes;
// Rows that are summed together, in as many registers as the path has.
constexpr Index kBlockRows = kVectorBytes == 64 ? 12 : 6, kTileBlockRows = kBlockRows * 2 / 3;
static_assert(kStripColumns <= kBellMargin && kBlockRows <= kBellMargin);

struct Line {
  Floats left, right;
};

// The lines of one strip that reach the rows in hand are first to last; its own stop at `end`.
struct Strip {
  Index first, last, end;

  // Returns whether any line reaches the frame's rows from `top` up to `bottom`.
  bool move_down(const std::vector<std::int32_t>& rows, Index top, Index bottom, Index radius) {
    while (last < end && rows[last] < bottom + radius) ++last;
    while (first < last && rows[first] < top - radius) ++first;
    return first < last;
  }
};

struct Lines {
  std::unique_ptr<Line[]> values;
  std::vector<std::int32_t> rows;
  std::vector<Strip> strips;
};

Lines blur_across(const Gaussian& gaussian, std::span<const Spot> spots) {
  const float* bell = gaussian.bell();
  const Index radius = gaussian.radius;
  const Index strips = round_up(gaussian.columns, kStripColumns) / kStripColumns;
  Lines lines{nullptr, {}, std::vector<Strip>(strips)};
  if (spots.empty()) return lines;

  const auto [highest, lowest] = std::ranges::minmax(spots, {}, &Spot::row);
  const Index span = lowest.row - highest.row + 1;
  const Index most = std::min(strips * span, std::ssize(spots) * (2 * radius / kStripColumns + 2));
  lines.values.reset(new Line[most]);
  lines.rows.resize(most + 1);
  std::vector<std::int32_t> spots_in_row(span), line_of_row(span);
  auto from = spots.begin(), to = spots.begin();
  std::int32_t count = 0;
  for (Index strip = 0; strip < strips; ++strip) {
    const Index left = strip * kStripColumns, first = count;
    for (; to != spots.end() && to->column < left + kStripColumns + radius; ++to) {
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
template <Index kRows>
ECOGAZE_INLINE void blur_down(const Lines& lines, const Strip& strip, const float* bell, Index top,
                              Index rows, Index columns, Plane<float> target) {
  Floats left[kRows] = {}, right[kRows] = {};
  for (Index i = strip.first; i < strip.last; ++i) {
    const float* weights = bell + (top - lines.rows[i]);
    const Floats one = lines.values[i].left, other = lines.values[i].right;
#pragma GCC unroll 12
    for (Index r = 0; r < kRows; ++r) {
      left[r] += one * weights[r];
      right[r] += other * weights[r];
    }
  }
#pragma GCC unroll 12
  for (Index r = 0; r < kRows; ++r) {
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

void draw_spots(const Gaussian& gaussian, std::span<const Spot> spots, float* values) {
  const Plane<float> map{values, gaussian.rows, gaussian.columns};
  Lines lines = blur_across(gaussian, spots);
  for (Index top = 0; top < map.rows; top += kBlockRows) {
    const Index rows = std::min(kBlockRows, map.rows - top);
    Index left = 0;
    for (Strip& strip : lines.strips) {
      strip.move_down(lines.rows, top, top + rows, gaussian.radius);
      blur_down<kBlockRows>(lines, strip, gaussian.bell(), top, rows,
                            std::min(kStripColumns, map.columns - left),
                            {&map(top, left), rows, map.columns});
      left += kStripColumns;
    }
  }
}

void draw_tiles(const Gaussian& gaussian, std::span<const Spot> spots, TiledMap& map) {
  Lines lines = blur_across(gaussian, spots);
  map.for_each([&](Index number, const Box& box) {
    const auto strips = std::span(lines.strips)
                            .subspan(box.left / kStripColumns,
                                     round_up(box.columns, kStripColumns) / kStripColumns);
    bool is_reached = false;
    for (Strip& strip : strips) {
      is_reached |= strip.move_down(lines.rows, box.top, box.top + box.rows, gaussian.radius);
    }
    if (!is_reached) return;
    Tile& tile = map.add(number);
    float* values = tile.values;
    for (const Strip& strip : strips) {
      for (Index r = 0; r < box.rows; r += kTileBlockRows) {
        blur_down<kTileBlockRows>(lines, strip, gaussian.bell(), box.top + r, kTileBlockRows,
                                  kStripColumns,
                                  {values + r * Tile::kColumns, kTileBlockRows, Tile::kColumns});
      }
      values += kStripColumns;
    }
    pad(tile, box, tile.values[0]);
    tile.high = high_of([&](Index i) { return load(tile.values + i); });
  });
}

void scale_and_round(std::span<float> values, float scale) {
  const Index whole = std::ssize(values) / kLanes * kLanes, rest = std::ssize(values) - whole;
  float* first = values.data();
  for (Index i = 0; i < whole; i += kLanes) store(first + i, as_byte(load(first + i), scale));
  store_part(first + whole, as_byte(load_part(first + whole, rest), scale), rest);
}

}  // namespace ecogaze::ECOGAZE_PATH
