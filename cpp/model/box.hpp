// Rectangular parts of volumes.
#pragma once

#include <algorithm>
#include <vector>

#include "base/views.hpp"

namespace ecogaze {

struct Range {
  Index begin, end;

  Index size() const { return end - begin; }
  Range grown(Index by, Index limit) const {
    return {std::max<Index>(0, begin - by), std::min(limit, end + by)};
  }
};

struct Cuboid {
  Range frames, rows, columns;

  // A volume of this box's shape in `memory`.
  Volume<float> allocate(std::vector<float>& memory) const {
    memory.resize(frames.size() * rows.size() * columns.size());
    return {memory.data(), frames.size(), rows.size(), columns.size()};
  }
};

// Copies `part` between two volumes that hold the boxes `from_box` and `to_box` of a larger one.
inline void copy_part(const Cuboid& part, Volume<const float> from, const Cuboid& from_box,
                      Volume<float> to, const Cuboid& to_box) {
  const auto start = [&](auto volume, const Cuboid& box, Index frame, Index row) {
    return &volume[frame - box.frames.begin](row - box.rows.begin,
                                             part.columns.begin - box.columns.begin);
  };
  for (Index frame = part.frames.begin; frame < part.frames.end; ++frame) {
    for (Index row = part.rows.begin; row < part.rows.end; ++row) {
      std::copy_n(start(from, from_box, frame, row), part.columns.size(),
                  start(to, to_box, frame, row));
    }
  }
}

inline Volume<float> crop(Volume<const float> volume, const Cuboid& box,
                          std::vector<float>& memory) {
  const Volume<float> part = box.allocate(memory);
  copy_part(box, volume, Cuboid{}, part, box);
  return part;
}

}  // namespace ecogaze
