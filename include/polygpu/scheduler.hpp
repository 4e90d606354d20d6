#pragma once

#include <polygpu/device_group.hpp>
#include <polygpu/stream.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace polygpu {

/// Which device a new task goes to.
enum class SchedulingPolicy : std::uint8_t {
  round_robin,    ///< To each device in turn.
  least_loaded,   ///< To the device with the fewest unfinished tasks.
  free_memory,    ///< To the device with the most free memory, less what its unfinished tasks have announced.
  work_stealing,  ///< As least_loaded, and a device that has run out takes tasks that wait for another.
};

/// "round-robin", "least-loaded", "memory" or "work-stealing".
SchedulingPolicy parse_scheduling_policy(std::string_view name);

struct SchedulerOptions {
  SchedulingPolicy policy = SchedulingPolicy::work_stealing;
  /// A worker is a host thread with a stream. With two, one task's copies overlap another's kernels.
  std::size_t workers_per_device = 1;
  /// submit() blocks while so many tasks are unfinished, unless it is called from a task.
  std::size_t max_unfinished = 4096;
};

struct TaskOptions {
  std::optional<Device> device{};  ///< If set, the task runs on that device or not at all.
  /// If its device is lost while it runs, it is run once more on another. Not so if a kernel faulted while it
  /// was the only task on its GPU, since it would ruin the next one too. Tasks that have not begun move
  /// anyway.
  bool repeatable = false;
  std::size_t memory_bytes = 0;  ///< What the task will allocate, for SchedulingPolicy::free_memory.
};

struct DeviceActivity {
  Device device;
  std::size_t tasks = 0;                 ///< How many ended there, failed ones included.
  std::chrono::duration<double> busy{};  ///< The time in which it had a task running.
  bool is_lost = false;
};

namespace detail {

class SchedulerState;

/// A submitted function without its type. The scheduler owns it, and one thread at a time uses it.
class Task {
 public:
  virtual ~Task() = default;
  virtual void run(const Stream& stream) = 0;
  /// Completes the future: with `failure`, or if that is null with the result of the last run().
  virtual void finish(std::exception_ptr failure) noexcept = 0;
};

template <class Function>
class TaskWithFuture final : public Task {
 public:
  using Result = std::invoke_result_t<Function&, const Stream&>;

  explicit TaskWithFuture(Function function) : function_(std::move(function)) {}

  void run(const Stream& stream) override {
    if constexpr (std::is_void_v<Result>) {
      function_(stream);
    } else {
      result_.emplace(function_(stream));
    }
  }

  void finish(std::exception_ptr failure) noexcept override {
    if (failure) return promise.set_exception(std::move(failure));
    if constexpr (std::is_void_v<Result>) {
      promise.set_value();
    } else if (result_) {
      promise.set_value(std::move(*result_));
    }
  }

  std::promise<Result> promise;

 private:
  Function function_;
  std::optional<std::conditional_t<std::is_void_v<Result>, char, Result>> result_;
};

}  // namespace detail

/// Runs independent tasks on the devices of a group. A task is a function that queues work on the stream that
/// it is given, and it is done when that work is. Any thread may submit tasks, and so may a task. A task must
/// not wait for another one.
class Scheduler {
 public:
  explicit Scheduler(const DeviceGroup& group, const SchedulerOptions& options = {});
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  /// Waits for all tasks.
  ~Scheduler();

  /// Submits function(stream) as a task. Returns a std::future for its result, or for what it or its work
  /// throws.
  template <class Function>
  auto submit(Function function, const TaskOptions& options = {}) {
    auto task = std::make_unique<detail::TaskWithFuture<Function>>(std::move(function));
    auto future = task->promise.get_future();
    add(std::move(task), options);
    return future;
  }

  /// Submits function(stream, index) for each index below `count`, and returns their futures.
  template <class Function>
  auto submit_batch(std::size_t count, const Function& function, const TaskOptions& options = {}) {
    std::vector<std::future<std::invoke_result_t<const Function&, const Stream&, std::size_t>>> futures;
    for (std::size_t index = 0; index < count; ++index)
      futures.push_back(
          submit([function, index](const Stream& stream) { return function(stream, index); }, options));
    return futures;
  }

  /// Waits for all tasks. It does not throw their failures, which stay in their futures.
  void wait_all();
  /// What each device has done so far, in the group's order.
  [[nodiscard]] std::vector<DeviceActivity> activity() const;

 private:
  void add(std::unique_ptr<detail::Task> task, const TaskOptions& options);

  std::unique_ptr<detail::SchedulerState> state_;
};

}  // namespace polygpu
