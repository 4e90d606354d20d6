#include <polygpu/scheduler.hpp>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu {
namespace detail {
namespace {

constexpr std::size_t max_workers_per_device = 64;

/// Null on any thread that is not a scheduler's worker.
thread_local const SchedulerState* scheduler_of_this_worker = nullptr;

struct QueuedTask {
  std::unique_ptr<Task> task;
  TaskOptions options;
  std::uint64_t number = 0;  ///< In the order of submission.
  bool has_been_repeated = false;
};

/// Owns the tasks that wait for one device. The scheduler's mutex_ guards all of it.
struct DeviceQueue {
  explicit DeviceQueue(Device device) : activity{device} {}

  [[nodiscard]] std::size_t load() const { return pinned.size() + movable.size() + running; }

  DeviceActivity activity;
  std::deque<QueuedTask> pinned;   ///< Those that named this device.
  std::deque<QueuedTask> movable;  ///< Those that another device may take over.
  std::size_t running = 0;
  std::uint64_t begun = 0;         ///< The tasks that have begun here so far.
  std::size_t reserved_bytes = 0;  ///< The sum of memory_bytes over the waiting and the running tasks.
  std::chrono::steady_clock::time_point busy_since;
  std::exception_ptr loss;  ///< Null unless the device is lost.
  std::condition_variable work_arrived;
};

/// What a call on the device throws, if it is lost.
std::exception_ptr device_loss(Device device) {
  try {
    static_cast<void>(Operation("running a task", state_of(device)));
    return nullptr;
  } catch (const Error&) {
    return std::current_exception();
  }
}

/// Whether a task that was running as its device was lost should run again. If its own kernel was the cause,
/// it would ruin the next device too. Where that cannot be told, it gets one more try.
bool may_repeat(const QueuedTask& queued, Device lost, bool ran_alone) {
  const backend::Status* loss = state_of(lost).gpu.loss();
  const bool is_to_blame = ran_alone && loss != nullptr && backend::is_kernel_fault(*loss);
  return queued.options.repeatable && !queued.has_been_repeated && !is_to_blame;
}

/// Runs the task, waits for what it has queued, and returns its failure, if any.
std::exception_ptr run_task_to_end(Task& task, Stream& stream) {
  try {
    // The last task may have waited for a lost device or a dead link, which is not this one's concern.
    const DependencyTracker& dependencies = state_of(stream).dependencies;
    if (dependencies.has_failed() || dependencies.is_abandoned()) stream = Stream(stream.device());
    task.run(stream);
    stream.synchronize(SourceLocation{});
    return nullptr;
  } catch (...) {
    synchronize_quietly(stream);
    return std::current_exception();
  }
}

}  // namespace

/// A worker pool. It owns a queue for each device, and the worker threads, each of which has its own stream.
///
/// The workers touch it, and so does any thread that submits or waits. mutex_ guards the queues and the
/// counts. It is released while a task runs and while its result is handed over, so the user's code never
/// runs under it. The private functions are called with it held, and those that take the `lock` may release
/// it for a while. Under the policy free_memory, each device's memory pool is asked, and so locked, under it.
class SchedulerState {
 public:
  SchedulerState(const DeviceGroup& group, const SchedulerOptions& options) : options_(options) {
    if (options.workers_per_device < 1 || options.workers_per_device > max_workers_per_device ||
        options.max_unfinished < 1)
      reject("a scheduler needs from 1 to ", max_workers_per_device,
             " workers for each device, and room for at least one task");
    for (const Device device : group) queues_.emplace_back(device);
  }

  void start() {
    for (DeviceQueue& queue : queues_) {
      for (std::size_t worker = 0; worker < options_.workers_per_device; ++worker)
        workers_.emplace_back(
            [this, &queue, stream = Stream(queue.activity.device)]() mutable { worker_loop(queue, stream); });
    }
  }

  SchedulerState(const SchedulerState&) = delete;
  SchedulerState& operator=(const SchedulerState&) = delete;
  ~SchedulerState() {
    std::unique_lock lock(mutex_);
    all_finished_.wait(lock, [this] { return unfinished_ == 0; });
    is_closing_ = true;
    for (DeviceQueue& queue : queues_) queue.work_arrived.notify_all();
    lock.unlock();
    for (std::thread& worker : workers_) worker.join();
  }

  void add(QueuedTask queued) {
    if (queued.options.device && queue_of(*queued.options.device) == nullptr)
      reject("the task is pinned to device ", queued.options.device->index(),
             ", which is not in the scheduler's group");
    std::unique_lock lock(mutex_);
    // A task that submits must not wait for room, since it may be the one that has to finish first.
    if (scheduler_of_this_worker != this)
      has_room_.wait(lock, [this] { return unfinished_ < options_.max_unfinished; });
    ++unfinished_;
    queued.number = submitted_++;
    assign(std::move(queued), lock);
  }

  void wait_all() {
    if (scheduler_of_this_worker == this)
      throw Error(ErrorKind::bad_state, "a task cannot wait for all tasks, since it is one of them");
    std::unique_lock lock(mutex_);
    all_finished_.wait(lock, [this] { return unfinished_ == 0; });
  }

  std::vector<DeviceActivity> activity() {
    const std::scoped_lock lock(mutex_);
    std::vector<DeviceActivity> all;
    for (const DeviceQueue& queue : queues_) all.push_back(queue.activity);
    return all;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Needs no lock: which queues there are never changes.
  DeviceQueue* queue_of(Device device) {
    const auto found =
        std::ranges::find(queues_, device, [](const DeviceQueue& queue) { return queue.activity.device; });
    return found != queues_.end() ? &*found : nullptr;
  }

  /// A count over the queues of all partitions of that queue's GPU, which are lost together.
  template <class Count>
  Count sum_over_gpu(const DeviceQueue& queue, Count DeviceQueue::* count) const {
    Count sum = 0;
    for (const DeviceQueue& other : queues_) {
      if (&state_of(other.activity.device).gpu == &state_of(queue.activity.device).gpu) sum += other.*count;
    }
    return sum;
  }

  static double spare_memory(const DeviceQueue& queue) {
    try {
      return static_cast<double>(state_of(queue.activity.device).memory.available_bytes()) -
             static_cast<double>(queue.reserved_bytes);
    } catch (const Error&) {  // its worker will find out why
      return 0;
    }
  }

  /// The queue that the policy likes best, and of equals the next in turn. It is a lost device's only if all
  /// are lost.
  DeviceQueue& choose_queue() {
    // The lowest is the best.
    const auto rank = [this](const DeviceQueue& queue) {
      const bool by_memory = options_.policy == SchedulingPolicy::free_memory && !queue.loss;
      const double memory_rank = by_memory ? -spare_memory(queue) : 0;
      const std::size_t load_rank = options_.policy == SchedulingPolicy::round_robin ? 0 : queue.load();
      return std::tuple(queue.activity.is_lost, memory_rank, load_rank);
    };
    std::size_t best = turn_;
    auto best_rank = rank(queues_[best]);
    for (std::size_t step = 1; step < queues_.size(); ++step) {
      const std::size_t place = (turn_ + step) % queues_.size();
      const auto its_rank = rank(queues_[place]);
      if (its_rank < best_rank) {
        best = place;
        best_rank = its_rank;
      }
    }
    turn_ = (best + 1) % queues_.size();
    return queues_[best];
  }

  /// Puts a task in a queue, or fails it if that queue's device is lost.
  void assign(QueuedTask queued, Lock& lock) {
    DeviceQueue& queue = queued.options.device ? *queue_of(*queued.options.device) : choose_queue();
    if (queue.loss) return finish(std::move(queued), queue.loss, lock);
    queue.reserved_bytes += queued.options.memory_bytes;
    std::deque<QueuedTask>& waiting = queued.options.device ? queue.pinned : queue.movable;
    waiting.push_back(std::move(queued));
    queue.work_arrived.notify_one();
  }

  void finish(QueuedTask queued, std::exception_ptr failure, Lock& lock) {
    lock.unlock();
    queued.task->finish(std::move(failure));
    queued.task.reset();
    lock.lock();
    --unfinished_;
    if (unfinished_ == 0) all_finished_.notify_all();
    // In bursts, so that a submitter is not woken for every task.
    if (unfinished_ <= options_.max_unfinished / 2) has_room_.notify_all();
  }

  /// The oldest task of this queue. If it has none and may steal, the oldest movable one of the longest
  /// queue.
  std::optional<QueuedTask> take(DeviceQueue& queue) {
    DeviceQueue* owner = &queue;
    if (queue.pinned.empty() && queue.movable.empty() && options_.policy == SchedulingPolicy::work_stealing)
      owner = &*std::ranges::max_element(queues_, {},
                                         [](const DeviceQueue& other) { return other.movable.size(); });
    const bool is_pinned_next =
        !queue.pinned.empty() &&
        (queue.movable.empty() || queue.pinned.front().number < queue.movable.front().number);
    std::deque<QueuedTask>& waiting = is_pinned_next ? queue.pinned : owner->movable;
    if (waiting.empty()) return std::nullopt;
    QueuedTask queued = std::move(waiting.front());
    waiting.pop_front();
    owner->reserved_bytes -= queued.options.memory_bytes;
    return queued;
  }

  void worker_loop(DeviceQueue& queue, Stream& stream) {
    scheduler_of_this_worker = this;
    Lock lock(mutex_);
    while (!queue.loss && !is_closing_) {
      if (std::optional<QueuedTask> queued = take(queue)) {
        run(queue, std::move(*queued), stream, lock);
      } else {
        queue.work_arrived.wait(lock);
      }
    }
  }

  void run(DeviceQueue& queue, QueuedTask queued, Stream& stream, Lock& lock) {
    // A partition is lost with its neighbours.
    if (const std::exception_ptr loss = device_loss(stream.device())) {
      mark_lost(queue, loss, lock);
      return assign(std::move(queued), lock);
    }
    if (queue.running == 0) queue.busy_since = std::chrono::steady_clock::now();
    const bool began_alone = sum_over_gpu(queue, &DeviceQueue::running) == 0;
    ++queue.running;
    ++queue.begun;
    const std::uint64_t begun_with_this = sum_over_gpu(queue, &DeviceQueue::begun);
    queue.reserved_bytes += queued.options.memory_bytes;
    lock.unlock();
    std::exception_ptr failure = run_task_to_end(*queued.task, stream);
    const std::exception_ptr loss = failure ? device_loss(stream.device()) : nullptr;
    lock.lock();
    queue.reserved_bytes -= queued.options.memory_bytes;
    --queue.running;
    if (queue.running == 0) queue.activity.busy += std::chrono::steady_clock::now() - queue.busy_since;
    const bool ran_alone = began_alone && sum_over_gpu(queue, &DeviceQueue::begun) == begun_with_this;
    if (loss) mark_lost(queue, loss, lock);
    if (loss && may_repeat(queued, stream.device(), ran_alone)) {
      queued.has_been_repeated = true;
      return assign(std::move(queued), lock);
    }
    ++queue.activity.tasks;
    finish(std::move(queued), std::move(failure), lock);
  }

  /// The queue's movable tasks go to other devices, and its pinned ones fail.
  void mark_lost(DeviceQueue& queue, const std::exception_ptr& loss, Lock& lock) {
    queue.loss = loss;
    queue.activity.is_lost = true;
    for (std::deque<QueuedTask>* waiting : {&queue.movable, &queue.pinned}) {
      std::deque<QueuedTask> displaced = std::exchange(*waiting, {});
      for (QueuedTask& queued : displaced) assign(std::move(queued), lock);
    }
  }

  const SchedulerOptions options_;
  std::mutex mutex_;
  std::condition_variable has_room_, all_finished_;
  std::deque<DeviceQueue> queues_;
  std::size_t turn_ = 0;  ///< The queue that wins a tie.
  std::size_t unfinished_ = 0;
  std::uint64_t submitted_ = 0;
  bool is_closing_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace detail

SchedulingPolicy parse_scheduling_policy(std::string_view name) {
  constexpr std::array<std::string_view, 4> names{"round-robin", "least-loaded", "memory", "work-stealing"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    detail::reject('\'', name, "' is not one of the scheduling policies ", text::join(names, ", "));
  return static_cast<SchedulingPolicy>(found - names.begin());
}

Scheduler::Scheduler(const DeviceGroup& group, const SchedulerOptions& options)
    : state_(std::make_unique<detail::SchedulerState>(group, options)) {
  state_->start();
}

// Its tasks may still be submitting through state_.
Scheduler::~Scheduler() { state_->wait_all(); }

void Scheduler::add(std::unique_ptr<detail::Task> task, const TaskOptions& options) {
  state_->add({std::move(task), options});
}
void Scheduler::wait_all() { state_->wait_all(); }
std::vector<DeviceActivity> Scheduler::activity() const { return state_->activity(); }

}  // namespace polygpu
