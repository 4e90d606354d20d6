#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace polygpu::detail {

/// Threads that work on one job and wait for one another's counters. When one fails, all stop.
class TaskGroup {
 public:
  /// Read and written through the group alone.
  using Counter = std::size_t;

  TaskGroup() = default;
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  /// Stops and joins the threads.
  ~TaskGroup();

  void start(std::function<void()> work);

  /// For the threads. These two throw, to unwind the caller, once the job has failed.
  void advance(Counter& counter, std::size_t value);
  void await(const Counter& counter, std::size_t value);
  std::size_t read(const Counter& counter);

  /// Whether all threads have ended within that time. Rethrows the first failure once they have.
  bool finish_within(std::chrono::milliseconds time);

 private:
  struct Stopped {};

  std::mutex mutex_;
  std::condition_variable advanced_;
  std::condition_variable ended_;
  std::vector<std::thread> threads_;
  std::size_t ended_threads_ = 0;
  bool is_stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace polygpu::detail
