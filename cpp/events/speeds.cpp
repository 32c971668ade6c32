#include "events/speeds.hpp"

#include "base/threads.hpp"

namespace ecogaze {

template <typename Value>
void measure_speeds(const Samples& samples, double window, double tolerance, Value* speeds,
                    int threads) {
  parallel_for(samples.stretches(), threads, [&](Index i) {
    ECOGAZE_DISPATCH(measure_stretch<Value>)(samples, samples.edges[i], samples.edges[i + 1],
                                             window / 2, tolerance, speeds + samples.edges[i]);
  });
}

template void measure_speeds(const Samples&, double, double, double*, int);
template void measure_speeds(const Samples&, double, double, std::complex<double>*, int);

}  // namespace ecogaze
