// Scratch images for the self-resemblance kernels. Only *_kernel.cpp files include this.
//
// A field is stored as one flat run with a border, so a neighbour is a constant offset away and a
// loop over it wastes no lanes at the ends of rows.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "base/simd.hpp"

namespace ecogaze::ECOGAZE_PATH {

class Fields {
 public:
  // The memory is the calling thread's own, and is reused by its next Fields.
  Fields(Index count, Index inner_rows, Index inner_columns, Index border_cells)
      : rows(inner_rows),
        columns(inner_columns),
        border(border_cells),
        stride(columns + 2 * border),
        margin(round_up((border + 2) * (stride + 1) + kLanes)),
        // An odd number of cache lines apart, fields do not compete for the same cache sets.
        pitch(round_up(rows * stride + 2 * margin, 32) + 16) {
    thread_local std::vector<float> memory;
    memory.resize(std::max<std::size_t>(memory.size(), count * pitch + 16));
    void* start = memory.data();
    std::size_t space = memory.size() * sizeof(float);
    first_ = static_cast<float*>(std::align(64, sizeof(float), start, space)) + margin;
  }

  // Points at the field's cell (0, 0).
  float* operator[](Index field) const { return first_ + field * pitch; }

  // Calls body(offset) for vectors that cover the cells, and `reach` more on every side. The other
  // lanes hold leftovers, which may be computed with but must never be picked.
  template <typename Body>
  ECOGAZE_INLINE void sweep(Index reach, Body&& body) const {
    const Index beyond = reach * (stride + 1), end = (rows - 1) * stride + columns + beyond;
    for (Index at = -round_up(beyond); at < end; at += kLanes) body(at);
  }

  // Fills a border of one cell by reflection, without repeating the edge.
  void mirror(float* field) const {
    for (float* row = field; row < field + rows * stride; row += stride) {
      row[-1] = row[1];
      row[columns] = row[columns - 2];
    }
    std::copy_n(field + stride - 1, stride, field - stride - 1);
    std::copy_n(field + (rows - 2) * stride - 1, stride, field + rows * stride - 1);
  }

  void copy_out(const float* field, Plane<float> to) const {
    for (Index r = 0; r < rows; ++r) std::copy_n(field + r * stride, columns, to.row(r));
  }

  const Index rows, columns, border, stride, margin, pitch;

 private:
  float* first_;
};

// The index that `index` reflects to in a run of `count`, without repeating the ends.
inline Index reflect(Index index, Index count) {
  if (count == 1) return 0;
  while (index < 0 || index >= count) index = index < 0 ? -index : 2 * (count - 1) - index;
  return index;
}

ECOGAZE_INLINE Floats edge_sum(const float* at, Index stride) {
  return (load(at - 1) + load(at + 1)) + (load(at - stride) + load(at + stride));
}

ECOGAZE_INLINE Floats corner_sum(const float* at, Index stride) {
  return (load(at - stride - 1) + load(at - stride + 1)) +
         (load(at + stride - 1) + load(at + stride + 1));
}

ECOGAZE_INLINE Floats box_sum(const float* at, Index stride) {
  return load(at) + edge_sum(at, stride) + corner_sum(at, stride);
}

}  // namespace ecogaze::ECOGAZE_PATH
