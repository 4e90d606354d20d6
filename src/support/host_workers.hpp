// Threads that help with copies in host memory, which one core cannot do at the speed of the bus.
#pragma once

#include <cstddef>
#include <functional>

namespace polygpu::detail {

inline constexpr std::size_t max_host_threads = 16;

/// How many threads a copy may use, the caller's included: the cores that the affinity mask and the cgroup's
/// quota leave to this process, up to max_host_threads.
std::size_t host_thread_count();

/// Runs `share` on the calling thread and on as many idle workers as join in, up to `threads` in all. Each
/// must take parts of the job until none is left. Returns when all have, and rethrows the first exception.
void run_on_worker_pool(std::size_t threads, const std::function<void()>& share);

/// Calls part(index) for every index below `count`, on up to `threads` threads.
void for_each_on_host(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& part);

/// How many threads are worth waking to copy so many bytes.
std::size_t threads_for_copy(std::size_t bytes);

}  // namespace polygpu::detail
