#include "model/draws.hpp"

#include "model/stable.hpp"

namespace ecogaze {
namespace {

template <typename Draw>
void fill(const Draws& draws, Plane<double> values, Draw draw) {
  for (Index observer = 0; observer < values.rows; ++observer) {
    Stream stream(draws.key(observer));
    for (Index i = 0; i < values.columns; ++i) values(observer, i) = draw(stream, observer, i);
  }
}

}  // namespace

void draw_uniform(const Draws& draws, Plane<double> values) {
  fill(draws, values, [](Stream& stream, Index, Index) { return stream.uniform(); });
}

void draw_normal(const Draws& draws, Plane<double> values) {
  fill(draws, values, [](Stream& stream, Index, Index) { return stream.normals().first; });
}

void draw_gamma(const Draws& draws, Plane<const double> shapes, Plane<double> values) {
  fill(draws, values, [&](Stream& stream, Index observer, Index i) {
    const double shape = shapes(observer, i);
    require(shape > 0 && shape < 1e12, "a gamma shape must be above 0 and below 1e12");
    return stream.gamma(shape);
  });
}

void draw_stable(const Draws& draws, std::span<const double> alphas, Plane<double> values) {
  for (Index observer = 0; observer < values.rows; ++observer) {
    sample_stable({alphas[observer], 0, 1, 0}, draws.key(observer),
                  {values.row(observer), static_cast<std::size_t>(values.columns)}, 1);
  }
}

}  // namespace ecogaze
