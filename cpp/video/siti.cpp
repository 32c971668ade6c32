#include "video/siti.hpp"

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "base/threads.hpp"

namespace ecogaze {
namespace {

constexpr Index kMaxColumns = 32768;  // keeps a row's sums within their integers

double pooled_deviation(std::span<const Scatter> rows, Index columns) {
  double mean = 0, squares = 0;
  for (const Scatter& row : rows) mean += row.mean;
  mean /= rows.size();
  for (const Scatter& row : rows) {
    squares += row.squares / columns + (row.mean - mean) * (row.mean - mean);
  }
  return std::sqrt(std::max(squares, 0.0) / rows.size());
}

}  // namespace

template <typename T>
double spatial_information(Raster<const T> luma, int threads) {
  require(luma.channels == 1, "luma has one channel");
  if (luma.rows < 3 || luma.columns < 3) return std::numeric_limits<double>::quiet_NaN();
  constexpr Index kBand = 256;
  std::vector<Scatter> scatters(luma.rows - 1);
  parallel_for((luma.rows - 2 + kBand - 1) / kBand, threads, [&](Index band) {
    const Index first = 1 + band * kBand, end = std::min(first + kBand, luma.rows - 1);
    ECOGAZE_DISPATCH(sobel_scatters<T>)(luma, first, end, scatters.data());
  });
  return pooled_deviation(std::span(scatters).subspan(1), luma.columns - 2);
}

template <typename T>
double temporal_information(Raster<const T> luma, Raster<const T> previous) {
  require(luma.channels == 1 && previous.channels == 1, "luma has one channel");
  require(luma.rows == previous.rows && luma.columns == previous.columns, "the sizes differ");
  require(luma.columns <= kMaxColumns, "the picture is too wide");
  std::vector<Scatter> scatters(luma.rows);
  for (Index r = 0; r < luma.rows; ++r) {
    scatters[r] =
        ECOGAZE_DISPATCH(difference_scatter<T>)(luma.row(r), previous.row(r), luma.columns);
  }
  return pooled_deviation(scatters, luma.columns);
}

template double spatial_information(Raster<const std::uint8_t>, int);
template double spatial_information(Raster<const std::uint16_t>, int);
template double temporal_information(Raster<const std::uint8_t>, Raster<const std::uint8_t>);
template double temporal_information(Raster<const std::uint16_t>, Raster<const std::uint16_t>);

}  // namespace ecogaze
