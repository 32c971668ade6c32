// Borrowed, row-major views of arrays that the caller owns, and the core's argument check.
#pragma once

#include <cstddef>
#include <stdexcept>

namespace ecogaze {

using Index = std::ptrdiff_t;

template <typename T>
struct Plane {
  T* data;
  Index rows, columns;

  Index size() const { return rows * columns; }
  T* row(Index r) const { return data + r * columns; }
  T& operator()(Index r, Index c) const { return data[r * columns + c]; }
  operator Plane<const T>() const { return {data, rows, columns}; }
};

template <typename T>
struct Volume {
  T* data;
  Index frames, rows, columns;

  Index size() const { return frames * rows * columns; }
  Plane<T> operator[](Index frame) const { return {data + frame * rows * columns, rows, columns}; }
  operator Volume<const T>() const { return {data, frames, rows, columns}; }
};

// Python sees a failure as ValueError.
inline void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

}  // namespace ecogaze
