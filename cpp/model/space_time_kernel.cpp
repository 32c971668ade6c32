#include "base/denormals.hpp"
#include "model/fields.hpp"
#include "model/resemblance.hpp"
#include "model/steering.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

// The tensor's 3x3x3 window, from the share of a unit disk in each cell of a 3x3 grid. Its weight
// is 1 in the middle of each frame.
constexpr float kCorner = 0.025078581f, kEdge = 0.145343947f, kMiddle = 0.318309886f;
constexpr float square(float value) { return value * value; }
constexpr float kOwnEdge = square(kEdge / kMiddle), kOwnCorner = kOwnEdge * kCorner / kMiddle;
constexpr float kNextEdge = kCorner / kMiddle, kNextCorner = square(kCorner / kEdge) * kNextEdge;
constexpr float kWindowSum = 3 + 4 * (kOwnEdge + kOwnCorner) + 8 * (kNextEdge + kNextCorner);

// Opposite offsets have the same kernel value, so a frame needs 13 fields for the 26 offsets:
// 9 towards the next frame and 4 within its own.
constexpr int kAcross = 9, kKernelFields = 13;

// Where a frame's fields lie. Later stages overwrite those that earlier ones have finished with.
enum Slot {
  kOwn = 0,                 // products of gradients, weighted for their own frame's tensor
  kNext = kOwn + kEntries,  // and for a neighbouring frame's
  kCovariance = kKernelFields,
  kPicture = kCovariance + kEntries,
  kGradient,            // along t, y and x
  kKernels = 0,         // each less 1, which keeps the precision of weak ones
  kMean = kCovariance,  // a unit feature is kAlong * (the unit diagonal)
  kAlong,               //                 + kScale * (its kernels - kMean),
  kScale,
  kHalfRest,  // and this is half the second term's squared length
  kSlots = kGradient + 3,
};
// After all the frames' fields: scratch for one frame at a time.
constexpr int kSharedFields = kEntries + 1;

// The 3x3 offsets, counted along the rows; 4 is the middle and 8 - n is opposite to n.
constexpr int row_of(int n) { return n / 3 - 1; }
constexpr int column_of(int n) { return n % 3 - 1; }

template <typename V>
ECOGAZE_INLINE std::array<V, kEntries> outer_product(V t, V y, V x) {
  return {t * t, y * y, x * x, t * y, t * x, y * x};
}

class Tile {
 public:
  Tile(Volume<const float> volume, const Resemblance& settings)
      : frames_(volume.frames),
        settings_(settings),
        fields_(frames_ * kSlots + kSharedFields, volume.rows, volume.columns, 1) {
    for (Index t = 0; t < frames_; ++t) load_picture(t, volume[t]);
    for (Index t = 0; t < frames_; ++t) weigh_gradients(t);
    for (Index t = 0; t < frames_; ++t) find_covariance(t);
    for (Index t = 0; t < frames_; ++t) find_kernels(t);
    for (Index t = 0; t < frames_; ++t) normalise_features(t);
  }

  void write_map(Index t, Plane<float> map) const {
    compare_within_frame(t);
    // With three frames, both neighbours of the middle one reach back to it on either side.
    frames_ == 3 && t == 1 ? sum_resemblance<true>(t) : sum_resemblance<false>(t);
    fields_.copy_out(shared(6), map);
  }

 private:
  float* field(Index t, int slot) const { return fields_[reflect(t, frames_) * kSlots + slot]; }
  float* shared(int slot) const { return fields_[frames_ * kSlots + slot]; }
  Index offset(int n) const { return row_of(n) * fields_.stride + column_of(n); }

  // The border continues the slope, which makes central differences one-sided at the edges.
  void load_picture(Index t, Plane<const float> picture) const {
    const Index rows = picture.rows, columns = picture.columns, stride = fields_.stride;
    float* const first = field(t, kPicture);
    for (Index r = 0; r < rows; ++r) {
      float* row = first + r * stride;
      std::copy_n(picture.row(r), columns, row);
      row[-1] = 2 * row[0] - row[1];
      row[columns] = 2 * row[columns - 1] - row[columns - 2];
    }
    float* const last = first + (rows - 1) * stride;
    for (Index c = 0; c < columns; ++c) {
      first[c - stride] = 2 * first[c] - first[c + stride];
      last[c + stride] = 2 * last[c] - last[c - stride];
    }
  }

  void weigh_gradients(Index t) const {
    const Index stride = fields_.stride, pitch = fields_.pitch;
    const Index earlier = std::max<Index>(t - 1, 0), later = std::min(t + 1, frames_ - 1);
    const float *now = field(t, kPicture), *before = field(earlier, kPicture),
                *after = field(later, kPicture);
    const float per_frame = 1.f / (later - earlier);
    float *const gradient = field(t, kGradient), *const products = shared(0);
    fields_.sweep(0, [=](Index at) {
      store(gradient + at, (load(after + at) - load(before + at)) * per_frame);
      store(gradient + pitch + at, (load(now + at + stride) - load(now + at - stride)) * 0.5f);
      store(gradient + 2 * pitch + at, (load(now + at + 1) - load(now + at - 1)) * 0.5f);
    });
    for (int axis = 0; axis < 3; ++axis) fields_.mirror(gradient + axis * pitch);
    fields_.sweep(1, [=](Index at) {
      const Symmetric outer = outer_product(load(gradient + at), load(gradient + pitch + at),
                                            load(gradient + 2 * pitch + at));
      for (int e = 0; e < kEntries; ++e) store(products + e * pitch + at, outer[e]);
    });
    for (int e = 0; e < kEntries; ++e) {
      float *product = shared(e), *own = field(t, kOwn + e), *next = field(t, kNext + e);
      fields_.sweep(0, [=](Index at) {
        const Floats middle = load(product + at), edges = edge_sum(product + at, stride),
                     corners = corner_sum(product + at, stride);
        store(own + at, middle + square(kOwnEdge) * edges + square(kOwnCorner) * corners);
        store(next + at, middle + square(kNextEdge) * edges + square(kNextCorner) * corners);
      });
    }
  }

  // Writes half a vector of the invariants of the tensor over its trace, found in double precision
  // from the gradients.
  [[gnu::noinline]] void exact_invariants(const std::array<const float*, 3>& gradients, Index at,
                                          float* second, float* determinant) const {
    constexpr float kWeights[2][3] = {{1, kOwnEdge, kOwnCorner}, {1, kNextEdge, kNextCorner}};
    const Index pitch = fields_.pitch;
    std::array<Doubles, kEntries> m{};
    for (int frame = 0; frame < 3; ++frame) {
#pragma GCC unroll 9
      for (int n = 0; n < 9; ++n) {
        const double weight = kWeights[frame != 1][(row_of(n) != 0) + (column_of(n) != 0)];
        const float* cell = gradients[frame] + at + offset(n);
        const auto outer =
            outer_product(weight * load_doubles(cell), weight * load_doubles(cell + pitch),
                          weight * load_doubles(cell + 2 * pitch));
#pragma GCC unroll 6
        for (int e = 0; e < kEntries; ++e) m[e] += outer[e];
      }
    }
    const Doubles to_unit = 1. / (m[kTT] + m[kYY] + m[kXX] + 1e-30);
    Doubles pairs, product;
    find_invariants(m, pairs, product);
    pairs *= to_unit * to_unit;
    product *= to_unit * to_unit * to_unit;
    for (int lane = 0; lane < kDoubleLanes; ++lane) {
      second[lane] = static_cast<float>(pairs[lane]);
      determinant[lane] = static_cast<float>(product[lane]);
    }
  }

  // In three sweeps, as the processor overlaps the iterations of short loops better.
  void find_covariance(Index t) const {
    const Index pitch = fields_.pitch;
    const float *own = field(t, kOwn), *before = field(t - 1, kNext), *after = field(t + 1, kNext);
    float *const covariance = field(t, kCovariance), *const traces = shared(0);
    float *const first = shared(1), *const second = shared(2), *const third = shared(3);
    const std::array<const float*, 3> gradients{field(t - 1, kGradient), field(t, kGradient),
                                                field(t + 1, kGradient)};
    fields_.sweep(0, [&](Index at) {
      Symmetric m;
      for (int e = 0; e < kEntries; ++e) {
        const Index i = e * pitch + at;
        m[e] = load(own + i) + (load(before + i) + load(after + i));
      }
      const Floats trace = max(m[kTT] + m[kYY] + m[kXX], splat(1e-20f)), to_unit = 1.f / trace;
      for (int e = 0; e < kEntries; ++e) store(covariance + e * pitch + at, m[e] *= to_unit);
      Floats pairs, determinant;
      find_invariants(m, pairs, determinant);
      // Straight edges and even motion all but cancel these, beyond what single precision holds.
      constexpr float kCancelled = 4e-5f;
      const Ints cancelled = (determinant < kCancelled * m[kTT] * m[kYY] * m[kXX]) |
                             (pairs < kCancelled * (m[kTT] * (m[kYY] + m[kXX]) + m[kYY] * m[kXX]));
      if (any(cancelled)) {
        for (Index half : {at, at + kDoubleLanes})
          exact_invariants(gradients, half, second + half, third + half);
        pairs = cancelled ? max(load(second + at), Floats{}) : pairs;
        determinant = cancelled ? max(load(third + at), Floats{}) : determinant;
      }
      store(traces + at, trace), store(second + at, pairs), store(third + at, determinant);
    });
    fields_.sweep(0, [=](Index at) {
      const auto [large, middle, small] = eigenvalues_of(load(second + at), load(third + at));
      store(first + at, large), store(second + at, middle), store(third + at, small);
    });
    const float sensitivity = settings_.sensitivity;
    fields_.sweep(0, [=](Index at) {
      Symmetric m;
      for (int e = 0; e < kEntries; ++e) m[e] = load(covariance + e * pitch + at);
      const Eigenvalues values{load(first + at), load(second + at), load(third + at)};
      m = steering_covariance(m, load(traces + at), values, kWindowSum, sensitivity);
      for (int e = 0; e < kEntries; ++e) store(covariance + e * pitch + at, m[e]);
    });
    for (int e = 0; e < kEntries; ++e) fields_.mirror(covariance + e * pitch);
  }

  void find_kernels(Index t) const {
    const Index pitch = fields_.pitch;
    const float* const covariance = field(t, kCovariance);
    const float factor = -0.5f / square(settings_.smoothing);
    float* const kernels = field(t, kKernels);
    fields_.sweep(1, [=](Index at) {
      Symmetric c;
      for (int e = 0; e < kEntries; ++e) {
        c[e] = load(covariance + e * pitch + at) * (e < kTY ? factor : 2 * factor);
      }
#pragma GCC unroll 13
      for (int k = 0; k < kKernelFields; ++k) {
        const int dy = row_of(k % kAcross), dx = column_of(k % kAcross);
        Floats form = k < kAcross ? c[kTT] : Floats{};
        if (dy) form += k < kAcross ? c[kYY] + float(dy) * c[kTY] : c[kYY];
        if (dx) form += k < kAcross ? c[kXX] + float(dx) * c[kTX] : c[kXX];
        if (dy && dx) form += float(dy * dx) * c[kYX];
        store(kernels + k * pitch + at, exp(min(form, Floats{})) - 1.f);
      }
    });
  }

  // The fields that make up frame t's features, each shifted to its neighbour: first those in
  // the frames on either side, then those in its own.
  static constexpr int kOuter = 2 * kAcross, kFeatures = kOuter + 8;
  using Features = std::array<const float*, kFeatures>;

  Features features(Index frame) const {
    const Index t = reflect(frame, frames_);
    Features parts;
    for (int n = 0; n < kAcross; ++n) {
      parts[n] = field(t + 1, kKernels + n) + offset(n);
      parts[kAcross + n] = field(t - 1, kKernels + n) - offset(n);
    }
    for (int n = 0; n < 4; ++n) {
      parts[kOuter + n] = field(t, kKernels + kAcross + n) + offset(n);
      parts[kOuter + 4 + n] = field(t, kKernels + kAcross + n) - offset(n);
    }
    return parts;
  }

  void normalise_features(Index t) const {
    const Features parts = features(t);
    const Index pitch = fields_.pitch;
    float* const first = field(t, 0);
    fields_.sweep(0, [&](Index at) {
      Floats sum{}, squares{};
      for (const float* part : parts) {
        const Floats value = load(part + at);
        sum += value;
        squares += value * value;
      }
      const Floats mean = sum * (1.f / 27), rest = squares - sum * mean;
      const Floats along = (mean + 1.f) * std::sqrt(27.f), scale = 1.f / sqrt(along * along + rest);
      store(first + kMean * pitch + at, mean);
      store(first + kAlong * pitch + at, along * scale);
      store(first + kScale * pitch + at, scale);
      store(first + kHalfRest * pitch + at, 0.5f * rest * scale * scale);
    });
  }

  // exp((ρ - 1) / falloff²) of the cells at `a` and `b`, given their kernels' dot product. 1 - ρ
  // is taken as half the squared distance of the unit features, as it is far smaller than ρ.
  ECOGAZE_INLINE Floats resemblance(const float* a, const float* b, Floats dot) const {
    const auto of = [&](const float* cell, int slot) { return load(cell + slot * fields_.pitch); };
    const Floats along = of(a, kAlong) - of(b, kAlong);
    const Floats centred = dot - 27.f * of(a, kMean) * of(b, kMean);
    const Floats distance = 0.5f * along * along + (of(a, kHalfRest) + of(b, kHalfRest)) -
                            of(a, kScale) * of(b, kScale) * centred;
    return exp(distance * (-1 / square(settings_.falloff)));
  }

  // Adds the products of a's parts with b's around the same cell to dots, one sum per offset.
  template <int kOffsets>
  ECOGAZE_INLINE void add_dots(const Features& a, const Features& b, int begin, int end, Index at,
                               std::array<Floats, kOffsets>& dots) const {
    const Index stride = fields_.stride;
#pragma GCC unroll 1
    for (int part = begin; part < end; ++part) {
      const Floats value = load(a[part] + at);
#pragma GCC unroll 9
      for (int n = 0; n < kOffsets; ++n) {
        dots[n] += value * load(b[part] + at + row_of(n) * stride + column_of(n));
      }
    }
  }

  // Resemblance is symmetric, so four offsets give all eight. They go to shared fields 0 to 3.
  void compare_within_frame(Index t) const {
    const Features own = features(t);
    const float* const cells = field(t, 0);
    fields_.sweep(0, [&](Index at) {
      std::array<Floats, 4> dots{};
      add_dots<4>(own, own, 0, kFeatures, at, dots);
      for (int n = 0; n < 4; ++n) {
        store(shared(n) + at, resemblance(cells + at, cells + at + offset(n), dots[n]));
      }
    });
  }

  // Writes each cell's row and column to shared fields 4 and 5.
  void number_cells() const {
    for (Index r = 0; r < fields_.rows; ++r) {
      float *row = shared(4) + r * fields_.stride, *column = shared(5) + r * fields_.stride;
      for (int c = 0; c < fields_.columns; ++c) row[c] = float(r), column[c] = float(c);
    }
  }

  // Writes the map to shared field 6.
  template <bool kSameOuterParts>
  void sum_resemblance(Index t) const {
    const Features own = features(t), before = features(t - 1), after = features(t + 1);
    const float *cells = field(t, 0), *cells_before = field(t - 1, 0),
                *cells_after = field(t + 1, 0);
    number_cells();
    fields_.sweep(0, [&](Index at) {
      std::array<Floats, 9> dots_before{}, dots_after{}, sums;
      add_dots<9>(own, before, 0, kOuter, at, dots_before);
      if (kSameOuterParts) dots_after = dots_before;
      add_dots<9>(own, before, kOuter, kFeatures, at, dots_before);
      add_dots<9>(own, after, kSameOuterParts ? kOuter : 0, kFeatures, at, dots_after);
#pragma GCC unroll 9
      for (int n = 0; n < 9; ++n) {
        const Index other = at + offset(n);
        sums[n] = resemblance(cells + at, cells_before + other, dots_before[n]) +
                  resemblance(cells + at, cells_after + other, dots_after[n]) +
                  (n == 4  ? splat(1.f)
                   : n < 4 ? load(shared(n) + at)
                           : load(shared(8 - n) + other));
      }
      // At a border, the neighbour outside is the mirror image of the one inside.
      const auto mirrored_sum = [](Floats low, Floats middle, Floats high, Floats place,
                                   Index count) {
        return (place == 0.f ? high : low) + middle + (place == float(count - 1) ? low : high);
      };
      const auto row_sum = [&](int n) {
        return mirrored_sum(sums[n], sums[n + 1], sums[n + 2], load(shared(5) + at),
                            fields_.columns);
      };
      store(shared(6) + at, 1.f / mirrored_sum(row_sum(0), row_sum(3), row_sum(6),
                                               load(shared(4) + at), fields_.rows));
    });
  }

  const Index frames_;
  const Resemblance settings_;
  const Fields fields_;
};

}  // namespace

void space_time_tile(Volume<const float> volume, const Resemblance& settings, Index first_frame,
                     Volume<float> maps) {
  const FlushDenormals flush;
  const Tile tile(volume, settings);
  for (Index t = 0; t < maps.frames; ++t) tile.write_map(first_frame + t, maps[t]);
}

}  // namespace ecogaze::ECOGAZE_PATH
