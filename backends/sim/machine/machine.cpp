#include "sim/machine/machine.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "common/text.hpp"
#include "sim/check/reports.hpp"
#include "sim/check/runtime.hpp"
#include "sim/kernel/printing.hpp"
#include "sim/runtime/variables.hpp"

namespace polygpu::sim {
namespace {

constinit std::atomic<Machine*> made_machine = nullptr;

// Registered at the first call, like a vendor's own teardown, so statics made earlier outlive the runtime.
void shut_down_at_exit() {
  const backend::Unobserved unobserved;
  Machine& machine = Machine::instance();
  if (machine.closed.exchange(polygpuSimErrorCudartUnloading) != polygpuSimSuccess) return;
  Lock lock(machine.mutex);
  if constexpr (is_checking) machine.engine.finish_all(lock);
  machine.engine.shut_down(lock);
  flush_printed();
}

/// The machine, if the calling thread may make runtime calls now.
Machine& open_machine() {
  Machine& machine = Machine::instance();
  const Error closed = machine.closed;
  if (closed == polygpuSimErrorCudartUnloading && machine.config.after_exit == AfterExit::abort) {
    std::fputs("polygpu: the simulated runtime was called after it had shut down\n", stderr);
    std::abort();
  }
  require(closed == polygpuSimSuccess, closed);
  require(!Engine::on_worker(), polygpuSimErrorNotPermitted);
  require(machine.config_error.empty(), polygpuSimErrorInitializationError);
  require(machine.config.driver == Driver::ok, polygpuSimErrorInsufficientDriver);
  require(!machine.devices.empty(), polygpuSimErrorNoDevice);
  require(machine.kernel_fault == polygpuSimSuccess, machine.kernel_fault);
  return machine;
}

/// Destroys a thread's default streams when it ends.
struct PerThreadStreamsCleanup {
  PerThreadStreamsCleanup() = default;
  PerThreadStreamsCleanup(const PerThreadStreamsCleanup&) = delete;
  PerThreadStreamsCleanup& operator=(const PerThreadStreamsCleanup&) = delete;
  ~PerThreadStreamsCleanup() {
    const backend::Unobserved unobserved;
    Machine& machine = Machine::instance();
    if (machine.closed != polygpuSimSuccess) return;
    const Lock lock(machine.mutex);
    for (Device& device : machine.devices) {
      if (const auto own = device.per_thread_streams.extract(std::this_thread::get_id()))
        machine.engine.destroy(*own.mapped());
    }
  }
};

std::shared_ptr<Stream> per_thread_stream_of(Machine& machine, Device& device) {
  thread_local const PerThreadStreamsCleanup until_the_thread_ends;
  std::shared_ptr<Stream>& own = device.per_thread_streams[std::this_thread::get_id()];
  if (!own) own = machine.engine.create_stream(device, true, 0);
  return own;
}

/// The unfinished work that the legacy default stream's rules put before whatever `stream` does next.
std::vector<Marker> implicit_predecessors(const Engine& engine, Stream& stream) {
  const auto& legacy = stream.device.null_stream;
  if (!stream.blocking) return {};
  if (&stream != legacy.get()) return {legacy->tail()};
  std::vector<Marker> tails{stream.device.after_destroyed_blocking_streams};
  for (const auto& other : engine.streams()) {
    if (&other->device != &stream.device || !other->blocking) continue;
    require_no_open_capture(*other, polygpuSimErrorStreamCaptureImplicit);
    tails.push_back(other->tail());
  }
  return tails;
}

std::vector<Marker> stream_tails_on(const Engine& engine, const Device& device) {
  std::vector<Marker> tails{device.after_destroyed_streams};
  for (const auto& stream : engine.streams()) {
    if (&stream->device == &device) tails.push_back(stream->tail());
  }
  return tails;
}

}  // namespace

Config read_config(std::string& error) {
  try {
    Config config = parse_config(text::environment("POLYGPU_SIM").value_or(""));
    const auto queues = text::to_number<std::size_t>(text::environment("GPU_MAX_HW_QUEUES").value_or(""));
    if (queues && *queues > 0) config.hardware_queues = *queues;
    return config;
  } catch (const std::invalid_argument& invalid) {
    error = invalid.what();
    return {};
  }
}

Machine::Machine() : config(read_config(config_error)) {
  for (const DeviceConfig& settings : visible_devices(config)) {
    Device& device = devices.emplace_back(static_cast<int>(devices.size()), settings);
    device.null_stream = engine.create_stream(device, true, 0);
  }
  if constexpr (is_checking) {
    if (config.lists_leaks) check::list_leaks_at_exit();
  }
  std::atexit(shut_down_at_exit);
  pthread_atfork(nullptr, nullptr, [] { instance().closed = polygpuSimErrorInitializationError; });
  made_machine = this;
}

Machine* Machine::if_made() noexcept { return made_machine; }

Machine& Machine::instance() {
  static Machine& machine = *new Machine;
  return machine;
}

bool Machine::have_direct_link(const Device& one, const Device& other) const {
  return config.has_direct_link(one.config, other.config);
}

std::optional<LinkFault::Kind> Machine::count_link_transfer(const Device& from, const Device& to) {
  for (LinkFault& fault : config.link_faults) {
    if (fault.from != from.config.number || fault.to != to.config.number) continue;
    if (fault.sound_transfers == 0) return fault.kind;
    --fault.sound_transfers;
  }
  return std::nullopt;
}

HostThread& host_thread() noexcept {
  thread_local HostThread state;
  return state;
}

// HIP before 7.0 lets every call overwrite the last error, even with success or "not ready".
Error note_result(Error error) noexcept {
  const bool is_failure = error != polygpuSimSuccess && error != polygpuSimErrorNotReady;
  if (is_failure || Machine::instance().config.is_rocm_6()) host_thread().last_error = error;
  return error;
}

void note_where_queued([[maybe_unused]] Work& work) {
  if constexpr (is_checking) {
    if (work.run && work.queued_at == check::Trace{}) work.queued_at = check::current_trace();
  }
}

Work as_callback(std::function<void()> function) {
  const auto run = [function = std::move(function)] {
    if (Machine::instance().kernel_fault != polygpuSimSuccess) return polygpuSimSuccess;
    flush_printed();
    const check::Observed observed;
    function();
    return polygpuSimSuccess;
  };
  return {Work::Kind::callback, run, "callback"};
}

void start_device(Device& device) {
  require(!device.config.busy, polygpuSimErrorDevicesUnavailable);
  device.started = true;
}

void require_healthy(const Device& device) { require(device.lost == polygpuSimSuccess, device.lost); }

void spread_kernel_fault(Error fault) {
  Machine& machine = Machine::instance();
  if (machine.config.aborts_on_kernel_fault) {
    flush_printed();
    std::fprintf(stderr, "polygpu: a kernel has faulted (%s), and ROCm 6 then aborts the process\n",
                 polygpuSimGetErrorString(fault));
    std::abort();
  }
  if (!machine.config.is_amd()) return;
  Error none = polygpuSimSuccess;
  if (!machine.kernel_fault.compare_exchange_strong(none, fault)) return;
  for (Device& device : machine.devices) device.lost = fault;
}

Call::Call() : machine(open_machine()), lock(machine.mutex) { register_managed_variables(machine); }

Device& Call::device(int ordinal, Error if_unknown) {
  require(ordinal >= 0 && ordinal < std::ssize(machine.devices), if_unknown);
  return machine.devices[static_cast<std::size_t>(ordinal)];
}

Device& Call::current_device() {
  Device& current = device(host_thread().device);
  start_device(current);
  require_healthy(current);
  return current;
}

std::shared_ptr<Stream> Call::stream(polygpuSimStream_t handle, Error if_stale_on_amd) {
  auto found = stream_in_any_state(handle, if_stale_on_amd);
  require_healthy(found->device);
  return found;
}

std::shared_ptr<Stream> Call::stream_in_any_state(polygpuSimStream_t handle, Error if_stale_on_amd) {
  if (handle == polygpuSimStreamPerThread || (handle == nullptr && host_thread().null_stream_is_own))
    return per_thread_stream_of(machine, current_device());
  if (handle == nullptr || handle == polygpuSimStreamLegacy) return current_device().null_stream;
  return machine.streams.at(handle, by_vendor(polygpuSimErrorInvalidResourceHandle, if_stale_on_amd));
}

Marker Call::enqueue(Stream& stream, Work work, std::vector<Marker> after) {
  if (!stream.capture) return enqueue_outside_capture(stream, std::move(work), std::move(after));
  // Work with no parameters to show is a library's, which on a GPU is a kernel, or else housekeeping.
  const auto type =
      work.kind == Work::Kind::ordering ? polygpuSimGraphNodeTypeEmpty : polygpuSimGraphNodeTypeKernel;
  add_to_capture(*this, stream, {type, stream.device, std::move(work)});
  return {};
}

Marker Call::enqueue_outside_capture(Stream& stream, Work work, std::vector<Marker> after) {
  note_where_queued(work);
  for (Marker& earlier : implicit_predecessors(machine.engine, stream)) after.push_back(std::move(earlier));

  Device& owner = stream.device;
  const bool counts = work.kind == Work::Kind::transfer || work.kind == Work::Kind::compute;
  if (counts) {
    ++owner.operations;
    if (owner.operations == owner.config.lost_at_operation)
      work.run = [] { return polygpuSimErrorLaunchFailure; };
  }
  Operation operation{std::move(work), std::move(after)};
  if constexpr (is_checking) check::attach_host_clock(operation, owner, unobserved.was_observed());
  return machine.engine.submit(lock, stream, std::move(operation));
}

std::vector<Marker> Call::ends_of(Stream& stream) {
  require_not_capturing(stream);
  if (&stream == stream.device.null_stream.get()) return implicit_predecessors(machine.engine, stream);
  return {stream.tail()};
}

void Call::note_reached(const Marker& reached) const {
  if constexpr (is_checking) {
    if (!unobserved.was_observed() || !reached.is_reached()) return;
    check::join_host_clock(reached);
    const auto is_idle = [](const auto& stream) { return stream->queue.empty(); };
    if (check::has_deferred_reports() && std::ranges::all_of(machine.engine.streams(), is_idle))
      check::print_deferred_reports();
  }
}

void Call::wait(const Marker& marker) {
  machine.engine.wait(lock, marker);
  note_reached(marker);
}

bool Call::poll(const Marker& marker) {
  if (!machine.engine.poll(lock, marker)) return false;
  note_reached(marker);
  return true;
}

void Call::synchronize(Stream& stream) {
  for (const Marker& end : ends_of(stream)) wait(end);
  flush_printed();
  release_pool_surplus(stream.device);
  require_healthy(stream.device);
}

void Call::synchronize(Device& device) {
  start_device(device);
  const std::vector<Marker> tails = stream_tails_on(machine.engine, device);
  for (const Marker& tail : tails) {
    if (tail.stream) require_no_open_capture(*tail.stream);
  }
  for (const Marker& tail : tails) wait(tail);
  flush_printed();
  release_pool_surplus(device);
  require_healthy(device);
}

void Call::release_pool_surplus(const Device& device) {
  machine.pools.for_each([&](MemoryPool& pool) {
    if (pool.device == &device) pool.release_down_to(pool.release_threshold);
  });
}

void Call::drain(const Device& device) {
  for (const Marker& tail : stream_tails_on(machine.engine, device)) {
    machine.engine.wait_unless_hung(lock, tail);
    note_reached(tail);
  }
}

void Call::drain_without_ordering(const Device& device) {
  for (const Marker& tail : stream_tails_on(machine.engine, device))
    machine.engine.wait_unless_hung(lock, tail);
}

void Call::require_no_strict_capture() const {
  const polygpuSimStreamCaptureMode own_mode = host_thread().capture_mode;
  if (own_mode == polygpuSimStreamCaptureModeRelaxed) return;
  for (const auto& stream : machine.engine.streams()) {
    const auto& capture = stream->capture;
    if (!capture || capture->mode == polygpuSimStreamCaptureModeRelaxed) continue;
    const bool are_both_global =
        capture->mode == polygpuSimStreamCaptureModeGlobal && own_mode == capture->mode;
    if (are_both_global || capture->thread == std::this_thread::get_id()) require_no_open_capture(*stream);
  }
}

void Call::require_no_capture_on_amd() const {
  if (!machine.config.is_amd()) return;
  bool is_any_open = false;
  for (const auto& stream : machine.engine.streams()) {
    if (!stream->capture || stream->capture->state != Capture::State::open) continue;
    stream->capture->spoiled.insert(stream.get());
    is_any_open = true;
  }
  require(!is_any_open, polygpuSimErrorStreamCaptureImplicit);
}

}  // namespace polygpu::sim

bool polygpuSimUsePerThreadStream(bool per_thread) noexcept {
  return std::exchange(polygpu::sim::host_thread().null_stream_is_own, per_thread);
}
