// The worker pool for copies in host memory, which one core cannot do at the speed of the bus.
#pragma once

#include <cstddef>
#include <functional>

namespace polygpu::detail {

/// The most threads that one copy uses, however many cores there are.
inline constexpr std::size_t max_host_threads = 16;

/// How many threads a copy may use, the caller's included: the cores that the affinity mask and the cgroup's
/// quota leave to this process, up to max_host_threads.
std::size_t host_thread_count();

/// Calls `task` on the calling thread and on idle workers, on at most `threads` threads in all. Any number of
/// workers may join, or none, so each call of `task` must keep taking parts of the job until none is left.
/// Returns when all calls have returned, and rethrows the first exception.
void run_on_worker_pool(std::size_t threads, const std::function<void()>& task);

/// Calls part(index) for every index below `count`, on up to `threads` threads.
void for_each_on_host(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& part);

/// How many threads are worth waking to copy so many bytes.
std::size_t threads_for_copy(std::size_t bytes);

}  // namespace polygpu::detail
