#include "saliency/winners.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace ecogaze {
namespace {

struct Cell {
  float value;
  double x, y;

  double squared_distance(const double* place) const {
    return (x - place[0]) * (x - place[0]) + (y - place[1]) * (y - place[1]);
  }
};

std::vector<Cell> highest_first(Plane<const float> map, double width, double height) {
  const float lowest = *std::min_element(map.data, map.data + map.size());
  std::vector<Cell> cells;
  for (Index r = 0; r < map.rows; ++r) {
    for (Index c = 0; c < map.columns; ++c) {
      if (!(map(r, c) > lowest)) continue;
      cells.push_back({map(r, c), (c + 0.5) * width / map.columns, (r + 0.5) * height / map.rows});
    }
  }
  std::stable_sort(cells.begin(), cells.end(),
                   [](const Cell& a, const Cell& b) { return a.value > b.value; });
  return cells;
}

bool is_inhibited(const Cell& cell, Plane<const double> places, double radius) {
  for (Index i = 0; i < places.rows; ++i) {
    if (cell.squared_distance(places.row(i)) <= radius * radius) return true;
  }
  return false;
}

}  // namespace

void take_winners(Plane<const float> map, double width, double height,
                  Volume<const double> inhibited, double radius, Plane<double> gaze) {
  require(map.size() > 0, "the map is empty");
  require(inhibited.frames == gaze.rows && inhibited.columns == 2 && gaze.columns == 2,
          "each observer needs a gaze and inhibited places as (x, y)");
  const std::vector<Cell> cells = highest_first(map, width, height);
  for (Index observer = 0; observer < gaze.rows; ++observer) {
    const Cell* winner = nullptr;
    double nearest = std::numeric_limits<double>::infinity();
    for (const Cell& cell : cells) {
      if (winner && cell.value < winner->value) break;
      if (is_inhibited(cell, inhibited[observer], radius)) continue;
      const double distance = cell.squared_distance(gaze.row(observer));
      if (distance < nearest) winner = &cell, nearest = distance;
    }
    if (winner) gaze(observer, 0) = winner->x, gaze(observer, 1) = winner->y;
  }
}

}  // namespace ecogaze
