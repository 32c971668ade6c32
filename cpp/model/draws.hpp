// A row of random values for each observer, from that observer's own stream.
#pragma once

#include <span>

#include "base/views.hpp"
#include "model/random.hpp"

namespace ecogaze {

void draw_uniform(const Draws& draws, Plane<double> values);
void draw_normal(const Draws& draws, Plane<double> values);
void draw_gamma(const Draws& draws, Plane<const double> shapes, Plane<double> values);
// Symmetric, of scale 1, with each observer's own α.
void draw_stable(const Draws& draws, std::span<const double> alphas, Plane<double> values);

}  // namespace ecogaze
