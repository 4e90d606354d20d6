#include <polygpu/distribution.hpp>
#include <polygpu/event.hpp>
#include <polygpu/kernel/parallel_for.hpp>

#include <algorithm>
#include <map>
#include <mutex>

#include "seam/observation.hpp"

namespace polygpu {
namespace {

constexpr int chains = 8;
constexpr double long_enough_seconds = 0.004;
constexpr int trials = 4;

struct MultiplyAdd {
  float* sums;
  int rounds;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    float values[chains];
    for (int chain = 0; chain < chains; ++chain)
      values[chain] = static_cast<float>(index % 64) + static_cast<float>(chain);
    for (int round = 0; round < rounds; ++round) {
      POLYGPU_UNROLL
      for (float& value : values) value = value * 0.999F + 0.5F;
    }
    float sum = 0;
    for (const float value : values) sum += value;
    sums[index] = sum;
  }
};

double measure(Device device) {
  const Stream stream(device);
  DeviceBuffer<float> sums(stream, static_cast<std::size_t>(device.properties().compute_units) * 1024);
  Event start(device, Timing::on);
  Event stop(device, Timing::on);
  const auto seconds_for = [&](int rounds) {
    start.record(stream);
    parallel_for(stream, sums.size(), MultiplyAdd{sums.data(), rounds});
    stop.record(stream);
    return elapsed(start, stop).count();
  };
  const auto least_seconds_for = [&](int rounds) {
    double least = seconds_for(rounds);
    for (int trial = 1; trial < trials; ++trial) least = std::min(least, seconds_for(rounds));
    return least;
  };
  for (int rounds = 32;; rounds *= 4) {
    const double seconds = least_seconds_for(rounds);
    if (seconds >= long_enough_seconds)
      return 2.0 * chains * rounds * static_cast<double>(sums.size()) / seconds;
  }
}

}  // namespace

double measured_speed(Device device) {
  struct Known {
    backend::PrivateMutex mutex;
    std::map<int, double> speeds;
  };
  static Known& known = *new Known;
  const std::scoped_lock lock(known.mutex);
  const auto found = known.speeds.find(device.index());
  return found != known.speeds.end() ? found->second : known.speeds[device.index()] = measure(device);
}

}  // namespace polygpu
