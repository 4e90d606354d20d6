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

using Clock = std::chrono::steady_clock;

thread_local const SchedulerState* served_scheduler = nullptr;

struct Job {
  std::unique_ptr<Task> task;
  TaskOptions options;
  std::uint64_t number = 0;
};

/// One device's tasks.
struct DeviceQueue {
  explicit DeviceQueue(Device device) : activity{device} {}

  [[nodiscard]] std::size_t load() const { return pinned.size() + movable.size() + running; }

  DeviceActivity activity;
  std::deque<Job> pinned, movable;
  std::size_t running = 0;
  std::size_t announced_bytes = 0;
  Clock::time_point busy_since;
  std::exception_ptr loss;
  std::condition_variable work_arrived;
};

/// What a call on the device throws, if it is lost.
std::exception_ptr loss_of(Device device) {
  try {
    static_cast<void>(Operation("running a task", state_of(device)));
    return nullptr;
  } catch (const Error&) {
    return std::current_exception();
  }
}

std::exception_ptr run_to_end(Task& task, const Stream& stream) {
  try {
    task.run(stream);
    stream.synchronize(SourceLocation{});
    return nullptr;
  } catch (...) {
    synchronize_quietly(stream);
    return std::current_exception();
  }
}

}  // namespace

class SchedulerState {
 public:
  SchedulerState(const DeviceGroup& group, const SchedulerOptions& options) : options_(options) {
    if (options.workers_per_device < 1 || options.workers_per_device > 64 || options.max_unfinished < 1)
      reject("a scheduler needs from 1 to 64 workers for each device, and room for at least one task");
    for (const Device device : group) queues_.emplace_back(device);
  }

  void start() {
    for (DeviceQueue& queue : queues_) {
      for (std::size_t worker = 0; worker < options_.workers_per_device; ++worker)
        workers_.emplace_back(
            [this, &queue, stream = Stream(queue.activity.device)] { serve(queue, stream); });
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

  void add(Job job) {
    if (job.options.device && queue_of(*job.options.device) == nullptr)
      reject("the task is pinned to device ", job.options.device->index(),
             ", which is not in the scheduler's group");
    std::unique_lock lock(mutex_);
    if (served_scheduler != this)
      has_room_.wait(lock, [this] { return unfinished_ < options_.max_unfinished; });
    ++unfinished_;
    job.number = jobs_++;
    assign(std::move(job), lock);
  }

  void wait_all() {
    if (served_scheduler == this)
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

  DeviceQueue* queue_of(Device device) {
    const auto found =
        std::ranges::find(queues_, device, [](const DeviceQueue& queue) { return queue.activity.device; });
    return found != queues_.end() ? &*found : nullptr;
  }

  static double spare_memory(const DeviceQueue& queue) {
    try {
      return static_cast<double>(state_of(queue.activity.device).memory.available_bytes()) -
             static_cast<double>(queue.announced_bytes);
    } catch (const Error&) {  // its worker will find out why
      return 0;
    }
  }

  /// The best, and of equals the next in turn. It is a lost one only if all are.
  DeviceQueue& choose_queue() {
    const auto rank = [this](const DeviceQueue& queue) {
      const bool by_memory = options_.policy == SchedulingPolicy::free_memory && !queue.loss;
      return std::tuple(queue.activity.is_lost, by_memory ? -spare_memory(queue) : 0,
                        options_.policy == SchedulingPolicy::round_robin ? 0 : queue.load());
    };
    std::size_t best = turn_;
    auto best_rank = rank(queues_[best]);
    for (std::size_t step = 1; step < queues_.size(); ++step) {
      const std::size_t place = (turn_ + step) % queues_.size();
      if (const auto its_rank = rank(queues_[place]); its_rank < best_rank)
        std::tie(best, best_rank) = std::tie(place, its_rank);
    }
    turn_ = (best + 1) % queues_.size();
    return queues_[best];
  }

  void assign(Job job, Lock& lock) {
    DeviceQueue& queue = job.options.device ? *queue_of(*job.options.device) : choose_queue();
    if (queue.loss) return finish(std::move(job), queue.loss, lock);
    queue.announced_bytes += job.options.memory_bytes;
    (job.options.device ? queue.pinned : queue.movable).push_back(std::move(job));
    queue.work_arrived.notify_one();
  }

  void finish(Job job, std::exception_ptr failure, Lock& lock) {
    lock.unlock();
    job.task->finish(std::move(failure));
    job.task.reset();
    lock.lock();
    if (--unfinished_ == 0) all_finished_.notify_all();
    // In bursts, so that a submitter is not woken for every task.
    if (unfinished_ <= options_.max_unfinished / 2) has_room_.notify_all();
  }

  std::optional<Job> take(DeviceQueue& queue) {
    DeviceQueue* owner = &queue;
    if (queue.pinned.empty() && queue.movable.empty() && options_.policy == SchedulingPolicy::work_stealing)
      owner = &*std::ranges::max_element(queues_, {},
                                         [](const DeviceQueue& other) { return other.movable.size(); });
    const bool is_pinned_next =
        !queue.pinned.empty() &&
        (queue.movable.empty() || queue.pinned.front().number < queue.movable.front().number);
    std::deque<Job>& jobs = is_pinned_next ? queue.pinned : owner->movable;
    if (jobs.empty()) return std::nullopt;
    Job job = std::move(jobs.front());
    jobs.pop_front();
    owner->announced_bytes -= job.options.memory_bytes;
    return job;
  }

  void serve(DeviceQueue& queue, const Stream& stream) {
    served_scheduler = this;
    Lock lock(mutex_);
    while (!queue.loss && !is_closing_) {
      if (std::optional<Job> job = take(queue)) {
        run(queue, std::move(*job), stream, lock);
      } else {
        queue.work_arrived.wait(lock);
      }
    }
  }

  void run(DeviceQueue& queue, Job job, const Stream& stream, Lock& lock) {
    // A partition is lost with its neighbours.
    if (const std::exception_ptr loss = loss_of(stream.device())) {
      give_up(queue, loss, lock);
      return assign(std::move(job), lock);
    }
    if (queue.running++ == 0) queue.busy_since = Clock::now();
    queue.announced_bytes += job.options.memory_bytes;
    lock.unlock();
    std::exception_ptr failure = run_to_end(*job.task, stream);
    const std::exception_ptr loss = failure ? loss_of(stream.device()) : nullptr;
    lock.lock();
    queue.announced_bytes -= job.options.memory_bytes;
    if (--queue.running == 0) queue.activity.busy += Clock::now() - queue.busy_since;
    if (loss) give_up(queue, loss, lock);
    if (loss && job.options.repeatable) return assign(std::move(job), lock);
    ++queue.activity.tasks;
    finish(std::move(job), std::move(failure), lock);
  }

  void give_up(DeviceQueue& queue, const std::exception_ptr& loss, Lock& lock) {
    queue.loss = loss;
    queue.activity.is_lost = true;
    for (std::deque<Job>* jobs : {&queue.movable, &queue.pinned}) {
      for (Job& job : std::exchange(*jobs, {})) assign(std::move(job), lock);
    }
  }

  const SchedulerOptions options_;
  std::mutex mutex_;
  std::condition_variable has_room_, all_finished_;
  std::deque<DeviceQueue> queues_;
  std::size_t turn_ = 0;
  std::size_t unfinished_ = 0;
  std::uint64_t jobs_ = 0;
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
