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

/// The host threads of one job, such as a matmul or a scatter. A thread publishes its progress in a counter,
/// on which others wait. The first exception cancels all waits, and is rethrown by finish_within().
///
/// The thread that made the group calls start(), finish_within() and the destructor, and alone touches
/// threads_. mutex_ guards every counter and the other members.
class TaskGroup {
 public:
  /// Its owner keeps it, but reads and writes it only through advance(), await() and read().
  using Counter = std::size_t;

  TaskGroup() = default;
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  /// Cancels all waits, and joins the threads.
  ~TaskGroup();

  /// Runs `work` on a new thread.
  void start(std::function<void()> work);

  /// Sets a counter, and wakes those who wait for it. Once the job is cancelled, it throws to unwind the
  /// thread.
  void advance(Counter& counter, std::size_t value);
  /// Waits until a counter has reached `value`. Once the job is cancelled, it throws to unwind the thread.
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
