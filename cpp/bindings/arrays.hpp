// Conversions between NumPy arrays and the core's borrowed views.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/views.hpp"
#include "bindings/submodules.hpp"

namespace ecogaze::bindings {

template <typename T>
using Array = py::array_t<T, py::array::c_style>;

inline void require_rank(const py::array& array, int rank) {
  if (array.ndim() != rank) {
    throw std::invalid_argument("expected an array of " + std::to_string(rank) +
                                " dimensions, got " + std::to_string(array.ndim()));
  }
}

template <typename T>
std::span<const T> span_of(const Array<T>& array) {
  require_rank(array, 1);
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <typename T>
Plane<const T> plane_of(const Array<T>& array) {
  require_rank(array, 2);
  return {array.data(), array.shape(0), array.shape(1)};
}

template <typename T>
Volume<const T> volume_of(const Array<T>& array) {
  require_rank(array, 3);
  return {array.data(), array.shape(0), array.shape(1), array.shape(2)};
}

template <typename T>
std::span<T> writable_span(Array<T>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

template <typename T>
Plane<T> writable_plane(Array<T>& array) {
  require_rank(array, 2);
  return {array.mutable_data(), array.shape(0), array.shape(1)};
}

template <typename T>
Volume<T> writable_volume(Array<T>& array) {
  require_rank(array, 3);
  return {array.mutable_data(), array.shape(0), array.shape(1), array.shape(2)};
}

// Hands the vector's memory to NumPy without a copy.
template <typename T>
Array<T> array_from(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return Array<T>(static_cast<py::ssize_t>(owned->size()), owned->data(), owner);
}

// A row for each struct of doubles.
template <typename Row>
Array<double> table_of(const std::vector<Row>& rows) {
  return Array<double>({std::ssize(rows), Index{sizeof(Row) / sizeof(double)}},
                       reinterpret_cast<const double*>(rows.data()));
}

// Runs `work`, which must not touch Python objects, while other Python threads go on.
template <typename Work>
auto without_gil(Work&& work) {
  py::gil_scoped_release released;
  return work();
}

}  // namespace ecogaze::bindings
