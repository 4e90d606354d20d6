#include "sim/machine/engine.hpp"

#include <algorithm>
#include <ctime>
#include <thread>

#include "sim/check/runtime.hpp"
#include "sim/kernel/host_shortage.hpp"
#include "sim/kernel/standstill.hpp"
#include "sim/machine/device.hpp"

namespace polygpu::sim {
namespace {

using namespace std::chrono_literals;

// Under a stepped schedule, work that nobody asks for starts by itself after this long: the host, or a
// kernel, may be spinning on memory that it will write.
constexpr auto auto_start_delay = 500ms;
// How long a step is awaited before others may go on beside it. A callback may be a gate that the host holds.
constexpr auto callback_step_timeout = 20ms;
constexpr auto work_step_timeout = 1000ms;
// How long a checked program waits at exit for its queued work, whose faults should still be reported.
constexpr auto exit_timeout = 10s;
// A waiter looks again this often, since what it waits for may be held up on a stream that does not wake it.
constexpr auto engine_poll_interval = 1ms;
// Under `schedule=random`, a submission takes a further step with a chance of one in this many.
constexpr unsigned random_step_odds = 3;

thread_local Stream* worker_stream = nullptr;

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Slow work sleeps afterwards, in proportion to the CPU time that it took.
Error run_at_speed(const Work& work, double kernel_speed) try {
  if (work.is_ping) return work.run();
  const Working working;
  const double speed = work.kind == Work::Kind::compute ? kernel_speed : work.transfer_speed;
  if (speed >= 1) return work.run();
  const auto start = thread_cpu_time();
  const Error error = work.run();
  std::this_thread::sleep_for((thread_cpu_time() - start) * (1 / speed - 1));
  return error;
} catch (const std::bad_alloc&) {
  return report_host_shortage();
}

/// What the stream's front operation is waiting for, or null if it may run.
const Marker* first_unmet_dependency(const Stream& stream) {
  const auto& after = stream.queue.front().after;
  const auto found = std::ranges::find_if_not(after, &Marker::is_reached);
  return found == after.end() ? nullptr : &*found;
}

/// The stream whose front operation must finish first for `marker`, which is not reached, to come nearer.
Stream& stream_to_advance(const Marker& marker) {
  Stream* stream = marker.stream.get();
  while (const Marker* dependency = first_unmet_dependency(*stream)) stream = dependency->stream.get();
  return *stream;
}

}  // namespace

Engine::Engine(std::mutex& machine_mutex, const Config& config)
    : mutex_(machine_mutex), config_(config), schedule_(config.schedule), random_(config.seed) {}

bool Engine::on_worker() noexcept { return worker_device != nullptr; }

std::shared_ptr<Stream> Engine::create_stream(Device& device, bool blocking, int priority) {
  std::erase_if(streams_, [](const auto& stream) {
    if (!stream->destroyed || !stream->queue.empty()) return false;
    if constexpr (is_checking) check::retire(*stream);
    return true;
  });
  const std::size_t hardware_queue = config_.is_amd() ? least_used_hardware_queue(device) : 0;
  const auto& stream = streams_.emplace_back(std::make_shared<Stream>(device, blocking, priority));
  stream->hardware_queue = hardware_queue;
  // A device's first stream is its legacy default stream, which keeps the number 0.
  if (device.null_stream) stream->number = ++streams_made_;
  return stream;
}

std::size_t Engine::least_used_hardware_queue(const Device& device) const {
  std::vector<int> users(std::min(config_.hardware_queues, streams_.size() + 1));
  for (const auto& stream : streams_) {
    if (&stream->device == &device && stream->hardware_queue < users.size()) ++users[stream->hardware_queue];
  }
  return static_cast<std::size_t>(std::ranges::min_element(users) - users.begin());
}

void Engine::destroy(Stream& stream) {
  stream.destroyed = true;
  stream.work_arrived.notify_one();
}

Marker Engine::submit(Lock& lock, Stream& stream, Operation operation) {
  if (!stream.has_worker) {
    std::thread([this, kept = stream.shared_from_this()] { run_worker(*kept); }).detach();
    stream.has_worker = true;
  }
  operation.number = ++operations_queued_;
  stream.clock_at_tail = operation.clock;
  stream.queue.push_back(std::move(operation));
  stream.work_arrived.notify_one();
  Marker end = stream.tail();
  if (schedule_ == Schedule::threads) return end;
  last_activity_ = Clock::now();
  while (schedule_ == Schedule::random && random_() % random_step_odds == 0) {
    if (!advance_any(lock)) break;
  }
  return end;
}

void Engine::wait(Lock& lock, const Marker& marker) {
  while (!marker.is_reached()) {
    const HostWaiting waiting;
    if (schedule_ == Schedule::threads) {
      marker.stream->progressed.wait(lock);
    } else if (!advance_toward(lock, marker)) {
      marker.stream->progressed.wait_for(lock, engine_poll_interval);
    }
  }
}

void Engine::wait_until(Lock& lock, const Marker& marker, Clock::time_point deadline) {
  while (!marker.is_reached()) {
    const HostWaiting waiting;
    if (advance_toward(lock, marker)) continue;
    if (marker.stream->progressed.wait_until(lock, deadline) == std::cv_status::timeout) return;
  }
}

void Engine::wait_unless_hung(Lock& lock, const Marker& marker) {
  while (!marker.is_reached() && !stream_to_advance(marker).hung) {
    const HostWaiting waiting;
    if (!advance_toward(lock, marker)) marker.stream->progressed.wait_for(lock, engine_poll_interval);
  }
}

bool Engine::poll(Lock& lock, const Marker& marker) {
  if (marker.is_reached()) return true;
  advance_toward(lock, marker);
  return false;
}

void Engine::finish_all(Lock& lock) {
  const HostWaiting waiting;
  const auto deadline = Clock::now() + exit_timeout;
  const auto streams = streams_;  // a copy, since other threads may change the list during a wait
  for (const auto& stream : streams) {
    const Marker tail = stream->tail();
    while (!poll(lock, tail) && !tail.is_reached() && !stream_to_advance(tail).hung &&
           Clock::now() < deadline)
      stream->progressed.wait_for(lock, engine_poll_interval);
  }
}

void Engine::shut_down(Lock& lock) {
  stopped_ = true;
  became_idle_.wait_for(lock, work_step_timeout, [this] { return running_ == 0; });
}

void Engine::set_stalled(bool is_stalled) {
  worker_stream->is_stalled = is_stalled;
  worker_stream->progressed.notify_all();
}

void Engine::run_worker(Stream& stream) {
  backend::watch.is_paused = true;
  worker_device = &stream.device;
  worker_stream = &stream;
  Lock lock(mutex_);
  while (true) {
    stream.work_arrived.wait(lock, [&] { return !stream.queue.empty() || stream.destroyed; });
    if (stream.queue.empty()) return;
    wait_until_runnable(lock, stream);
    stream.hung = stream.queue.front().work.kind == Work::Kind::hang;
    if (stream.hung || stopped_) {
      stream.progressed.notify_all();
      return;
    }
    if constexpr (is_checking) {
      const check::OperationScope running(stream, stream.queue.front());
      run_front(lock, stream);
    } else {
      run_front(lock, stream);
    }
    stream.queue.pop_front();
    ++stream.finished;
    stream.may_start = false;
    stream.progressed.notify_all();
  }
}

void Engine::wait_until_runnable(Lock& lock, Stream& stream) {
  while (const Marker* dependency = first_unmet_dependency(stream)) dependency->stream->progressed.wait(lock);
  while (schedule_ != Schedule::threads && !stream.may_start &&
         Clock::now() < last_activity_ + auto_start_delay) {
    stream.work_arrived.wait_for(lock, auto_start_delay);
  }
  stream.may_start = true;
  callback_ended_.wait(lock, [&] { return !is_held_by_callback(stream); });
}

// HIP runs all callbacks on one thread, and a stream's hardware queue stands still until its callback
// returns.
bool Engine::is_held_by_callback(const Stream& stream) const {
  if (in_callback_ == nullptr) return false;
  const Operation& next = stream.queue.front();
  if (next.work.kind == Work::Kind::callback) return true;
  return &stream.device == &in_callback_->device && stream.hardware_queue == in_callback_->hardware_queue &&
         next.number > in_callback_->queue.front().number;
}

void Engine::run_front(Lock& lock, Stream& stream) {
  Operation& operation = stream.queue.front();
  Device& device = stream.device;
  if (!operation.work.run ||
      (device.lost != polygpuSimSuccess && operation.work.kind != Work::Kind::callback))
    return;

  ++running_;
  if (config_.is_amd() && operation.work.kind == Work::Kind::callback) in_callback_ = &stream;
  Work work = std::move(operation.work);
  if (work.kind == Work::Kind::compute) {
    ++device.kernels;
    if (is_due_to_miscompute(device)) make_miscompute(work, device);
  }
  lock.unlock();
  const Error error = run_at_speed(work, device.config.speed);
  work = {};  // destroys what the work has captured, outside the lock
  lock.lock();
  device.silent_errors.spoil_bad_cell();
  if (in_callback_ == &stream) {
    in_callback_ = nullptr;
    callback_ended_.notify_all();
  }
  if (device.lost == polygpuSimSuccess) device.lost = error;
  if (--running_ == 0) became_idle_.notify_all();
}

bool Engine::advance_toward(Lock& lock, const Marker& marker) {
  if (schedule_ == Schedule::threads) return false;
  if (schedule_ == Schedule::random) return advance_any(lock);
  Stream& stream = stream_to_advance(marker);
  if (stream.is_stalled) return advance_any(lock);
  if (stream.may_start) return false;
  step_stream(lock, stream);
  return true;
}

bool Engine::advance_any(Lock& lock) {
  std::vector<Stream*> ready;
  for (const auto& stream : streams_) {
    if (!stream->queue.empty() && !stream->may_start && first_unmet_dependency(*stream) == nullptr)
      ready.push_back(stream.get());
  }
  if (ready.empty()) return false;
  step_stream(lock, *ready[random_() % ready.size()]);
  return true;
}

void Engine::step_stream(Lock& lock, Stream& stream) {
  const Marker step{stream.shared_from_this(), stream.finished + 1};
  const bool is_callback = stream.queue.front().work.kind == Work::Kind::callback;
  stream.may_start = true;
  stream.work_arrived.notify_one();
  last_activity_ = Clock::now();
  stream.progressed.wait_for(lock, is_callback ? callback_step_timeout : work_step_timeout,
                             [&] { return step.is_reached() || stream.hung || stream.is_stalled; });
}

}  // namespace polygpu::sim
