// The host may have no memory or thread left for the simulator. A GPU's runtime has no error for that, and
// the nearest ones would mislead by themselves.
#pragma once

#include <polygpu/sim/runtime_api.h>

#include <atomic>
#include <cstdio>

namespace polygpu::sim {

/// Prints the true cause, the first time, and returns `error`. By default that is a failure of queued work.
inline polygpuSimError_t report_host_shortage(
    polygpuSimError_t error = polygpuSimErrorLaunchFailure) noexcept {
  static std::atomic<bool> is_reported = false;
  if (!is_reported.exchange(true))
    std::fputs("polygpu: the simulator has run out of host memory or threads\n", stderr);
  return error;
}

}  // namespace polygpu::sim
