#include "support/host_workers.hpp"

#include <polygpu/launch_shape.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <fstream>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>

#include "common/text.hpp"
#include "seam/observation.hpp"

namespace polygpu::detail {
namespace {

// With less to copy than this, a thread would finish in about the time that it takes to wake another.
constexpr std::size_t min_bytes_per_thread = std::size_t{1} << 20;

/// From the CPU quota of cgroup v2, or else of v1.
std::size_t cores_in_cgroup_quota() {
  std::string quota;
  std::size_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  const auto limit = text::to_number<std::size_t>(quota);
  return limit && period != 0 ? divide_up(*limit, period) : max_host_threads;
}

std::size_t cores_in_affinity_mask() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&mask));
}

/// The process's one pool of worker threads, which grows on demand. Any thread may call run(), several at
/// once. mutex_ guards the queue, the count of workers and the fields of every Job; it is not held while a
/// task runs.
class WorkerPool {
 public:
  /// It is never destroyed and its threads are never joined, so that neither exit nor fork can hang.
  static WorkerPool& instance() {
    static WorkerPool& pool = *new WorkerPool;
    return pool;
  }

  void run(std::size_t workers, const std::function<void()>& task) {
    Job job{task, workers};
    std::unique_lock lock(mutex_);
    start_workers(workers);
    jobs_.push_back(&job);
    lock.unlock();
    job_posted_.notify_one();
    lock.lock();
    work_on(job, lock);
    job.finished.wait(lock, [&] { return job.active == 0; });
    if (job.exception) std::rethrow_exception(job.exception);
  }

 private:
  /// One call of run(), on whose stack it lives.
  struct Job {
    const std::function<void()>& task;
    std::size_t workers_wanted;  ///< How many more may join.
    std::size_t active = 0;      ///< The threads that are running the task now.
    std::exception_ptr exception{};
    std::condition_variable finished{};
  };

  void start_workers(std::size_t wanted) {
    try {
      for (; worker_count_ < wanted; ++worker_count_) std::thread([this] { run_worker(); }).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads only take longer
    }
  }

  [[noreturn]] void run_worker() {
    std::unique_lock lock(mutex_);
    while (true) {
      job_posted_.wait(lock, [this] { return !jobs_.empty(); });
      // The job with the fewest threads, so that concurrent callers share the workers.
      Job& job = **std::ranges::min_element(jobs_, {}, &Job::active);
      --job.workers_wanted;
      if (job.workers_wanted == 0) std::erase(jobs_, &job);
      // Each worker wakes two more, so that the caller pays for one wake-up alone.
      if (!jobs_.empty()) {
        job_posted_.notify_one();
        job_posted_.notify_one();
      }
      work_on(job, lock);
    }
  }

  void work_on(Job& job, std::unique_lock<std::mutex>& lock) {
    ++job.active;
    lock.unlock();
    std::exception_ptr exception;
    try {
      job.task();
    } catch (...) {
      exception = std::current_exception();
    }
    lock.lock();
    if (!job.exception) job.exception = std::move(exception);
    // The task returns only when no part is left to take, so no more workers need to join.
    std::erase(jobs_, &job);
    --job.active;
    if (job.active == 0) job.finished.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::deque<Job*> jobs_;
  std::size_t worker_count_ = 0;
};

}  // namespace

std::size_t host_thread_count() {
  static const std::size_t count = std::clamp<std::size_t>(
      std::min(cores_in_affinity_mask(), cores_in_cgroup_quota()), 1, max_host_threads);
  return count;
}

std::size_t threads_for_copy(std::size_t bytes) {
  return std::clamp<std::size_t>(bytes / min_bytes_per_thread, 1, host_thread_count());
}

void run_on_worker_pool(std::size_t threads, const std::function<void()>& task) {
  // Under the checker the caller works alone. A shared worker would pass on to one caller the ordering that
  // it gained by waiting for another, and so hide races.
  if (threads <= 1 || backend::is_checking) return task();
  WorkerPool::instance().run(threads - 1, task);
}

void for_each_on_host(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& part) {
  std::atomic<std::size_t> next = 0;
  run_on_worker_pool(std::min(count, threads), [&] {
    for (std::size_t index = next++; index < count; index = next++) part(index);
  });
}

}  // namespace polygpu::detail
