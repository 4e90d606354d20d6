#pragma once

#include <polygpu/device.hpp>
#include <polygpu/error.hpp>

#include <atomic>
#include <set>
#include <utility>
#include <vector>

#include "execution/verdict.hpp"
#include "machine.hpp"

namespace random_programs {

namespace pg = polygpu;

/// Decides whether the machine's fault explains an error. Work is *at risk* if it involves the device that
/// will be lost or a link that may time out, or if it depends on such work. No other work may fail, except
/// for lack of memory. All the threads of a program share one Judge, in which only the atomics change.
class Judge {
 public:
  Judge(const Machine& its_machine, std::vector<pg::Device> its_devices, Progress& its_progress);

  /// Whether work is at risk that may move data between any two of these devices.
  [[nodiscard]] bool may_time_out(const std::set<std::size_t>& among) const;
  /// Counts the error, and fails the program unless it is explained.
  void examine(const pg::Error& error, bool is_at_risk);

  const Machine& machine;
  const std::vector<pg::Device> devices;
  Progress& progress;
  // Each is set before the work is queued, so a thread that sees another's failure sees the flag too.
  std::atomic<bool> anything_at_risk = false;
  std::atomic<bool> arrays_at_risk = false;  ///< All arrays share a queue on each device.

 private:
  [[nodiscard]] bool explains(const pg::Error& error, bool is_at_risk) const;

  std::set<std::pair<std::size_t, std::size_t>> links_that_may_time_out_;
};

}  // namespace random_programs
