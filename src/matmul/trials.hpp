#pragma once

#include <polygpu/device.hpp>
#include <polygpu/matrix.hpp>

#include <array>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"

namespace polygpu::detail {

/// A thread that makes a Recording may queue no work that is not recorded, so another thread runs its trials.
template <class Trial>
auto run_trial(Trial trial) {
  return std::async(Capture::is_thread_recording() ? std::launch::async : std::launch::deferred, trial).get();
}

/// Keeps what a trial has found for each GPU and each type of input. Any thread may ask. The first runs the
/// trial while it holds that entry's mutex, and the others wait for it. A result never changes, so it is read
/// without the lock. If the trial throws, the next to ask runs it again.
template <class Result>
class TrialResults {
 public:
  template <class Trial>
  const Result& find(Device device, Scalar input, Trial trial) {
    const auto gpu = static_cast<std::size_t>(state_of(device).gpu.ordinal);
    Entry& entry = entries_[gpu].at(static_cast<std::size_t>(input));
    const std::scoped_lock lock(entry.mutex);
    if (!entry.result) entry.result.emplace(run_trial([&] { return trial(device, input); }));
    return *entry.result;
  }

 private:
  struct Entry {
    backend::PrivateMutex mutex;
    std::optional<Result> result;
  };
  static constexpr std::size_t input_types = static_cast<std::size_t>(Scalar::float64) + 1;

  std::vector<std::array<Entry, input_types>> entries_{discover().devices.size()};
};

}  // namespace polygpu::detail
