#include "model/points.hpp"

#include <vector>

#include "base/threads.hpp"
#include "model/patches.hpp"

namespace ecogaze {
namespace {

// A point off the frame is drawn again; after this many tries it is the patch's centre.
constexpr int kTries = 16;

double area_of(const double* patch) {
  return std::sqrt(patch[kShapeXX] * patch[kShapeYY] - patch[kShapeXY] * patch[kShapeXY]);
}

class Sampler {
 public:
  Sampler(Plane<const float> map, double width_px, double height_px, const Points& points,
          Index observer, std::uint64_t key)
      : map_(map),
        width_px_(width_px),
        height_px_(height_px),
        position_(points.position[observer]),
        saliency_(points.saliency.row(observer)),
        patch_(points.patch.row(observer)),
        stream_(key) {
    std::fill_n(position_.data, position_.size(), 0);
    std::fill_n(saliency_, position_.rows, 0);
    std::fill_n(patch_, position_.rows, kNoPoint);
  }

  void from_patch(const double* patch, std::int32_t number, Index count, double spread) {
    const double xx = std::sqrt(patch[kShapeXX]), yx = patch[kShapeXY] / xx,
                 yy = area_of(patch) / xx;
    for (Index i = 0; i < count; ++i) {
      for (int attempt = 0;; ++attempt) {
        const auto [u, v] = attempt < kTries ? stream_.normals() : std::pair(0., 0.);
        const double x = patch[kCentreX] + spread * xx * u;
        const double y = patch[kCentreY] + spread * (yx * u + yy * v);
        if (x >= 0 && x < width_px_ && y >= 0 && y < height_px_) {
          add(x, y, number);
          break;
        }
        require(attempt < kTries, "a patch lies off the frame");
      }
    }
  }

  void from_map(Index count) {
    const float lowest = *std::min_element(map_.data, map_.data + map_.size());
    std::vector<double> cumulative(map_.size());
    double total = 0;
    for (Index i = 0; i < map_.size(); ++i) cumulative[i] = total += map_.data[i] - lowest;
    for (Index i = 0; i < count; ++i) {
      const double share = stream_.uniform();
      const Index cell =
          total > 0 ? std::upper_bound(cumulative.begin(), cumulative.end() - 1, share * total) -
                          cumulative.begin()
                    : static_cast<Index>(share * map_.size());
      const double x = (cell % map_.columns + stream_.uniform()) / map_.columns;
      const double y = (cell / map_.columns + stream_.uniform()) / map_.rows;
      add(x * width_px_, y * height_px_, total > 0 ? 0 : kOnFlatMap);
    }
  }

 private:
  // Inserts the point among those of its patch, which stay in falling order of saliency.
  void add(double x, double y, std::int32_t number) {
    const Index row = std::min(map_.rows - 1, static_cast<Index>(y * rows_per_px_));
    const Index column = std::min(map_.columns - 1, static_cast<Index>(x * columns_per_px_));
    Index at = added_;
    for (; at > 0 && patch_[at - 1] == number && saliency_[at - 1] < map_(row, column); --at) {
      position_(at, 0) = position_(at - 1, 0), position_(at, 1) = position_(at - 1, 1);
      saliency_[at] = saliency_[at - 1];
    }
    position_(at, 0) = x, position_(at, 1) = y;
    saliency_[at] = map_(row, column);
    patch_[added_++] = number;
  }

  const Plane<const float> map_;
  const double width_px_, height_px_;
  const double columns_per_px_ = map_.columns / width_px_, rows_per_px_ = map_.rows / height_px_;
  const Plane<double> position_;
  float* const saliency_;
  std::int32_t* const patch_;
  Stream stream_;
  Index added_ = 0;
};

}  // namespace

void sample_points(Volume<const float> maps, Volume<const double> patches, double width_px,
                   double height_px, Index wanted, double spread, const Draws& draws,
                   const Points& points, int threads) {
  const Index observers = points.patch.rows;
  require(maps.size() > 0 && (maps.frames == 1 || maps.frames == observers),
          "expected one saliency map, or one for each observer");
  require(patches.frames == maps.frames && patches.columns == kPatchFields,
          "the patches are not those of these maps");
  require(width_px >= 1 && height_px >= 1, "the frame is empty");
  parallel_for(observers, threads, [&](Index observer) {
    const Index own = maps.frames == 1 ? 0 : observer;
    Sampler sampler(maps[own], width_px, height_px, points, observer, draws.key(observer));
    const Plane<const double> found = patches[own];
    std::int32_t count = 0;
    double total = 0;
    while (count < found.rows && std::isnormal(area_of(found.row(count)))) {
      total += area_of(found.row(count++));
    }
    if (count == 0) sampler.from_map(wanted);
    for (std::int32_t p = 0; p < count; ++p) {
      const double share = area_of(found.row(p)) / total;
      sampler.from_patch(found.row(p), p, static_cast<Index>(std::ceil(wanted * share)), spread);
    }
  });
}

}  // namespace ecogaze
