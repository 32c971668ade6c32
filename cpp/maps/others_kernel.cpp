// Each observer is drawn once. The others are then those before plus those after, as taking an
// observer away from everyone would spoil exact zeros.
#include <algorithm>

#include "maps/lanes.hpp"
#include "maps/others.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Rows that are summed together, two vectors wide, in as many registers as the path has.
constexpr Index kBlockRows = kVectorBytes == 64 ? 8 : 4;
static_assert(Tile::kColumns <= kBellMargin && Tile::kRows <= kBellMargin);

// One observer's spots in one row, blurred across a strip.
struct Line {
  alignas(64) float values[Tile::kColumns];
};

// The lines of one observer that reach the tile in hand are first to last; their own stop at `end`.
struct Window {
  std::int32_t observer;
  Index first, last, end;
};

struct Strip {
  std::vector<Line> lines;
  std::vector<std::int32_t> rows;
  std::vector<Window> windows;
};

void blur_across(const Gaussian& gaussian, std::span<const Spot> spots, std::int32_t observer,
                 Index left, Strip& strip) {
  const Index first = std::ssize(strip.rows);
  for (const Spot& spot : spots) {
    const Index offset = left - spot.column;
    if (offset > gaussian.radius || offset <= -gaussian.radius - Tile::kColumns) continue;
    if (std::ssize(strip.rows) == first || strip.rows.back() != spot.row) {
      strip.rows.push_back(spot.row);
      strip.lines.emplace_back();
    }
    float* line = strip.lines.back().values;
    const float weight = static_cast<float>(spot.weight);
    for (Index c = 0; c < Tile::kColumns; c += kLanes) {
      store(line + c, load(line + c) + load(gaussian.bell() + offset + c) * weight);
    }
  }
  const Index end = std::ssize(strip.rows);
  if (end > first) strip.windows.push_back({observer, first, first, end});
}

void blur_down(const Strip& strip, const Window& window, const float* bell, Index top,
               float* values) {
  for (Index done = 0; done < Tile::kRows; done += kBlockRows) {
    for (Index c = 0; c < Tile::kColumns; c += 2 * kLanes) {
      Floats left[kBlockRows] = {}, right[kBlockRows] = {};
      for (Index i = window.first; i < window.last; ++i) {
        const float* weights = bell + (top + done - strip.rows[i]);
        const Floats one = load(strip.lines[i].values + c);
        const Floats other = load(strip.lines[i].values + c + kLanes);
#pragma GCC unroll 8
        for (Index r = 0; r < kBlockRows; ++r) {
          left[r] += one * weights[r];
          right[r] += other * weights[r];
        }
      }
#pragma GCC unroll 8
      for (Index r = 0; r < kBlockRows; ++r) {
        store(values + (done + r) * Tile::kColumns + c, left[r]);
        store(values + (done + r) * Tile::kColumns + c + kLanes, right[r]);
      }
    }
  }
}

Tile& new_tile(TiledMap& map, const Box& box) { return map.add(map.tile_of(box.left, box.top)); }

void keep(Tile& tile, const Box& box, const float* values) {
  fill(tile, values[0], box.size(), [&](Index i) { return load(values + i); });
  pad(tile, box, 0);
}

// Turns each observer's own tile into the others'. `after` is room for as many.
void leave_each_out(std::span<Tile> tiles, std::span<const std::int32_t> observers, Tile* after,
                    const Box& box, Tile& everyone, Halves* halves) {
  constexpr Index kVectors = 8;
  for (Index first = 0; first < Tile::kCells; first += kVectors * kLanes) {
    Floats sums[kVectors] = {};
    for (Index k = std::ssize(tiles) - 1; k >= 0; --k) {
#pragma GCC unroll 8
      for (Index v = 0; v < kVectors; ++v) {
        store(after[k].values + first + v * kLanes, sums[v]);
        sums[v] += load(tiles[k].values + first + v * kLanes);
      }
    }
  }
  const float* before = kZeroTile.values;
  alignas(64) float running[Tile::kCells];
  const Index in_first =
      halves ? std::ranges::lower_bound(observers, halves->split) - observers.begin() : -1;
  for (Index k = 0; k < std::ssize(tiles); ++k, before = running) {
    const float *own = tiles[k].values, *later = after[k].values;
    fill(tiles[k], before[0] + later[0], box.size(), [&](Index i) {
      const Floats earlier = load(before + i);
      store(running + i, earlier + load(own + i));
      return earlier + load(later + i);
    });
    if (k + 1 != in_first) continue;
    keep(new_tile(halves->first, box), box, running);
    if (k + 1 < std::ssize(tiles)) keep(new_tile(halves->second, box), box, later);
  }
  if (in_first == 0) keep(new_tile(halves->second, box), box, running);
  keep(everyone, box, running);
}

}  // namespace

void visit_others(const Gaussian& gaussian, std::span<const std::vector<Spot>> spots,
                  const std::vector<Index>* only, Halves* halves,
                  const std::function<void(const Tiles&)>& visit) {
  const Index radius = gaussian.radius;
  const auto is_wanted = [&](Index first, Index last) {
    if (!only) return true;
    const auto next = std::ranges::lower_bound(*only, first);
    return next != only->end() && *next <= last;
  };
  std::vector<std::pair<Index, Index>> reached_columns;
  for (const auto& own : spots) {
    Index first = gaussian.columns, last = -1;
    for (const Spot& spot : own) {
      first = std::min(first, spot.column - radius), last = std::max(last, spot.column + radius);
    }
    reached_columns.emplace_back(first, last);
  }
  Strip strip;
  Tile scratch;
  const std::unique_ptr<Tile[]> tiles(new Tile[spots.size()]), after(new Tile[spots.size()]);
  std::vector<std::int32_t> observers;
  for (Index left = 0; left < gaussian.columns; left += Tile::kColumns) {
    const Index first_tile = turn_of(left, 0, gaussian);
    if (!is_wanted(first_tile, turn_of(left, gaussian.rows - 1, gaussian))) continue;
    strip.lines.clear(), strip.rows.clear(), strip.windows.clear();
    for (std::int32_t observer = 0; observer < std::ssize(spots); ++observer) {
      const auto [first, last] = reached_columns[observer];
      if (first < left + Tile::kColumns && last >= left) {
        blur_across(gaussian, spots[observer], observer, left, strip);
      }
    }
    for (Index top = 0, tile = first_tile; top < gaussian.rows; top += Tile::kRows, ++tile) {
      if (!is_wanted(tile, tile)) continue;
      const Box box = gaussian.tiling().box_at(left, top);
      observers.clear();
      for (Window& w : strip.windows) {
        while (w.last < w.end && strip.rows[w.last] < top + box.rows + radius) ++w.last;
        while (w.first < w.last && strip.rows[w.first] < top - radius) ++w.first;
        if (w.first == w.last) continue;
        Tile& own = tiles[observers.size()];
        blur_down(strip, w, gaussian.bell(), top, own.values);
        pad(own, box, own.values[0]);
        observers.push_back(w.observer);
      }
      if (observers.empty()) continue;
      Tile& everyone = halves ? new_tile(halves->everyone, box) : scratch;
      std::span<const Tile> others(&kZeroTile, 1);
      if (observers.size() == 1) {
        keep(everyone, box, tiles[0].values);
        if (halves)
          new_tile(observers[0] < halves->split ? halves->first : halves->second, box) = everyone;
      } else {
        leave_each_out({tiles.get(), observers.size()}, observers, after.get(), box, everyone,
                       halves);
        others = {tiles.get(), observers.size()};
      }
      visit({box, everyone, observers, others});
    }
  }
}

}  // namespace ecogaze::ECOGAZE_PATH
