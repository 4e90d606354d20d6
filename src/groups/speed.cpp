#include <polygpu/distribution.hpp>
#include <polygpu/event.hpp>
#include <polygpu/kernel/parallel_for.hpp>

#include <algorithm>
#include <map>
#include <mutex>

#include "seam/observation.hpp"

namespace polygpu {
namespace {

/// Each thread works on so many independent values, so that it need not wait for its last result.
constexpr int chains = 8;
constexpr std::size_t threads_per_compute_unit = 1024;
// The kernel is made longer until it runs for long enough to be timed. Of each length, the best trial counts.
constexpr int first_rounds = 32;
constexpr int most_rounds = 1 << 27;
constexpr int rounds_growth = 4;
constexpr double long_enough_seconds = 0.004;
constexpr int trials = 4;

/// The values mean nothing. They stay finite, and their sum is stored so that the compiler keeps the work.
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

double measure_operations_per_second(Device device) {
  const Stream stream(device);
  DeviceBuffer<float> sums(
      stream, static_cast<std::size_t>(device.properties().compute_units) * threads_per_compute_unit);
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
  constexpr double operations_per_round = 2.0 * chains;  // a multiplication and an addition for each
  for (int rounds = first_rounds;; rounds *= rounds_growth) {
    const double seconds = least_seconds_for(rounds);
    if (seconds >= long_enough_seconds || rounds >= most_rounds)
      return operations_per_round * rounds * static_cast<double>(sums.size()) / seconds;
  }
}

/// The speeds that have been measured, until the process ends. Any thread may ask. `mutex` guards the map and
/// is held while a device is measured, so that two measurements never disturb each other.
struct SpeedCache {
  backend::PrivateMutex mutex;
  std::map<int, double> by_device_index;
};

}  // namespace

double measured_speed(Device device) {
  static SpeedCache& cache = *new SpeedCache;
  const std::scoped_lock lock(cache.mutex);
  const auto found = cache.by_device_index.find(device.index());
  if (found != cache.by_device_index.end()) return found->second;
  const double speed = measure_operations_per_second(device);
  cache.by_device_index[device.index()] = speed;
  return speed;
}

}  // namespace polygpu
