#pragma once

#include <polygpu/device_guard.hpp>

#include <future>
#include <thread>
#include <utility>

namespace polygpu::detail {

/// For a vendor's call that can block for ever. Runs `work` on a thread of its own, with `device` current,
/// and returns a future for the result. The thread is left behind if nobody waits for it.
template <class Work>
auto run_on_detached_thread(Device device, Work work) {
  std::packaged_task task([device, work = std::move(work)] {
    const DeviceGuard guard(device);
    return work();
  });
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

}  // namespace polygpu::detail
