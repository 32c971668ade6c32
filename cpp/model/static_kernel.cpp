#include "base/denormals.hpp"
#include "model/fields.hpp"
#include "model/resemblance.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// Scratch fields; each channel's nine normalised kernel values follow them.
enum Slot { kPicture, kXX, kXY, kYY, kForms, kNorm = kForms + 5, kDot, kPair, kSum, kKernels };

void load_mirrored(const Fields& fields, Plane<const float> picture) {
  for (Index r = -kStaticReach; r < picture.rows + kStaticReach; ++r) {
    const float* from = picture.row(reflect(r, picture.rows));
    float* to = fields[kPicture] + r * fields.stride;
    std::copy_n(from, picture.columns, to);
    for (Index c = 1; c <= kStaticReach; ++c) {
      to[-c] = from[reflect(-c, picture.columns)];
      to[picture.columns - 1 + c] = from[reflect(picture.columns - 1 + c, picture.columns)];
    }
  }
}

// Leaves sqrt(det C) exp(-dᵀCd/2) in the kForms fields, for the first five of the 3x3 offsets d.
// The other four are their opposites.
void find_forms(const Fields& fields, const Resemblance& settings) {
  const Index stride = fields.stride;
  fields.sweep(kStaticReach - 1, [&](Index at) {
    const float* cell = fields[kPicture] + at;
    const Floats gx = (load(cell + 1) - load(cell - 1)) * 0.5f;
    const Floats gy = (load(cell + stride) - load(cell - stride)) * 0.5f;
    store(fields[kXX] + at, gx * gx);
    store(fields[kXY] + at, gx * gy);
    store(fields[kYY] + at, gy * gy);
  });
  fields.sweep(kStaticReach - 2, [&](Index at) {
    const Floats xx = box_sum(fields[kXX] + at, stride), xy = box_sum(fields[kXY] + at, stride),
                 yy = box_sum(fields[kYY] + at, stride);
    const Floats half_difference = 0.5f * (xx - yy), tiny = splat(1e-30f);
    const Floats gap = sqrt(half_difference * half_difference + xy * xy);
    const Floats s1 = sqrt(0.5f * (xx + yy) + gap), determinant = xx * yy - xy * xy;
    // A determinant this far below its terms is the rounding noise of a straight edge.
    const Floats s1_s2 = determinant > 4e-7f * xx * yy ? sqrt(determinant) : Floats{};
    const Floats elongation = (s1 + 1.f) / (s1_s2 / max(s1, tiny) + 1.f);
    const Floats size = exp(settings.sensitivity * log((s1_s2 + 1e-7f) * (1.f / 9)));
    const Floats factor = size * (-0.25f / (settings.smoothing * settings.smoothing));
    const Floats even = factor * (elongation + 1.f / elongation);
    const Floats odd = factor * (elongation - 1.f / elongation) / max(gap, tiny);
    const Floats forms[] = {2.f * (even + odd * xy), even - odd * half_difference,
                            2.f * (even - odd * xy), even + odd * half_difference};
    for (int n = 0; n < 4; ++n) store(fields[kForms + n] + at, size * exp(forms[n]));
    store(fields[kForms + 4] + at, size);
  });
}

void normalise_kernels(const Fields& fields, Index first_field) {
  fields.sweep(kStaticReach - 3, [&](Index at) {
    Floats values[9], sum{};
    for (int n = 0; n < 9; ++n) {
      const Index neighbour = at + (n / 3 - 1) * fields.stride + n % 3 - 1;
      sum += values[n] = load(fields[kForms + std::min(n, 8 - n)] + neighbour);
    }
    const Floats scale = 1.f / sum;
    for (int n = 0; n < 9; ++n) store(fields[first_field + n] + at, values[n] * scale);
  });
}

// A feature stacks the kernels of a 3x3 neighbourhood, so two features' dot product is a box sum
// of this field.
void multiply_kernels(const Fields& fields, Index channels, Index offset) {
  fields.sweep(kStaticReach - 3, [&](Index at) {
    Floats dot{};
    for (Index channel = 0; channel < channels; ++channel) {
      Floats part{};
      for (int n = 0; n < 9; ++n) {
        const float* kernel = fields[kKernels + 9 * channel + n] + at;
        part += load(kernel) * load(kernel + offset);
      }
      dot += part;
    }
    store(fields[kDot] + at, dot);
  });
}

}  // namespace

void static_tile(Volume<const float> channels, const Resemblance& settings, Plane<float> map) {
  const FlushDenormals flush;
  const Fields fields(kKernels + 9 * channels.frames, map.rows, map.columns, kStaticReach);
  for (Index channel = 0; channel < channels.frames; ++channel) {
    load_mirrored(fields, channels[channel]);
    find_forms(fields, settings);
    normalise_kernels(fields, kKernels + 9 * channel);
  }
  const Index stride = fields.stride;
  float *norm = fields[kNorm], *dot = fields[kDot], *pair = fields[kPair], *sum = fields[kSum];
  multiply_kernels(fields, channels.frames, 0);
  fields.sweep(2, [=](Index at) { store(norm + at, 1.f / sqrt(box_sum(dot + at, stride))); });
  fields.sweep(0, [=](Index at) { store(sum + at, splat(1.f)); });

  // Resemblance is symmetric, so the offsets after the middle of the 5x5 give all 24.
  const float sharpness = 1 / (settings.falloff * settings.falloff);
  for (int n = 13; n < 25; ++n) {
    const Index offset = (n / 5 - 2) * stride + n % 5 - 2;
    multiply_kernels(fields, channels.frames, offset);
    fields.sweep(2, [=](Index at) {
      const Floats cosine = box_sum(dot + at, stride) * load(norm + at) * load(norm + at + offset);
      store(pair + at, exp((cosine - 1.f) * sharpness));
    });
    fields.sweep(0, [=](Index at) {
      store(sum + at, load(sum + at) + load(pair + at) + load(pair + at - offset));
    });
  }
  fields.sweep(0, [=](Index at) { store(sum + at, 1.f / load(sum + at)); });
  fields.copy_out(sum, map);
}

}  // namespace ecogaze::ECOGAZE_PATH
