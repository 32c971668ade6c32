#include <cmath>

#include "model/foveated_saliency.hpp"

namespace ecogaze::ECOGAZE_PATH {

Cuboid visible_box(Volume<const float> volume, float faint) {
  Cuboid box{{0, volume.frames}, {volume.rows, 0}, {volume.columns, 0}};
  const int columns = static_cast<int>(volume.columns);
  std::vector<int> in_column(columns);
  for (Index r = 0; r < volume.rows; ++r) {
    int in_row = 0;
    for (Index t = 0; t < volume.frames; ++t) {
      const float* row = volume[t].row(r);
      for (int c = 0; c < columns; ++c) {
        const int visible = std::fabs(row[c]) > faint;
        in_column[c] |= visible;
        in_row |= visible;
      }
    }
    if (in_row) box.rows = {std::min(box.rows.begin, r), r + 1};
  }
  for (Index c = 0; c < columns; ++c) {
    if (in_column[c]) box.columns = {std::min(box.columns.begin, c), c + 1};
  }
  return box;
}

}  // namespace ecogaze::ECOGAZE_PATH
