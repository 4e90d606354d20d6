#include "sim/machine.hpp"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "common/text.hpp"

namespace polygpu::sim {
namespace {

Config read_config(std::string& error) {
  try {
    return parse_config(text::environment("POLYGPU_SIM").value_or(""));
  } catch (const std::invalid_argument& invalid) {
    error = invalid.what();
    return {};
  }
}

// Registered at the first call, like a vendor's own teardown, so statics made earlier outlive the runtime.
void shut_down() {
  Machine& machine = Machine::instance();
  if (machine.closed.exchange(polygpuSimErrorCudartUnloading) != polygpuSimSuccess) return;
  Lock lock(machine.mutex);
  machine.engine.shut_down(lock);
}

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
  return machine;
}

void capture(Stream& stream, Work work) {
  require(!stream.capture->spoiled, polygpuSimErrorStreamCaptureInvalidated);
  GraphNodes& nodes = stream.capture->nodes;
  nodes.push_back({std::move(work), std::move(stream.capture_tail)});
  stream.capture_tail = {nodes.size() - 1};
}

}  // namespace

Machine::Machine() : config(read_config(config_error)) {
  for (const DeviceConfig& settings : visible_devices(config)) {
    Device& device = devices.emplace_back(static_cast<int>(devices.size()), settings);
    device.null_stream = engine.create_stream(device, true, 0);
  }
  std::atexit(shut_down);
  pthread_atfork(nullptr, nullptr, [] { instance().closed = polygpuSimErrorInitializationError; });
}

Machine& Machine::instance() {
  static Machine& machine = *new Machine;
  return machine;
}

bool Machine::are_wired(const Device& one, const Device& other) const {
  if (&one == &other || config.peers == Peers::none) return false;
  return config.peers == Peers::all || one.config.number / 2 == other.config.number / 2;
}

HostThread& host_thread() noexcept {
  thread_local HostThread state;
  return state;
}

// HIP before 7.0 lets every call overwrite the last error, even with success or "not ready".
Error note_result(Error error) noexcept {
  const bool is_failure = error != polygpuSimSuccess && error != polygpuSimErrorNotReady;
  if (is_failure || Machine::instance().config.vendor == Vendor::amd) host_thread().last_error = error;
  return error;
}

void start(Device& device) {
  require(!device.config.busy, polygpuSimErrorDevicesUnavailable);
  device.started = true;
}

void require_healthy(const Device& device) { require(device.lost == polygpuSimSuccess, device.lost); }

void require_not_capturing(const Stream& stream) {
  if (stream.capture) stream.capture->spoiled = true;
  require(!stream.capture, polygpuSimErrorStreamCaptureUnsupported);
}

Call::Call() : machine(open_machine()), lock(machine.mutex) {}

Device& Call::device(int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(machine.devices), polygpuSimErrorInvalidDevice);
  return machine.devices[static_cast<std::size_t>(ordinal)];
}

Device& Call::current_device() {
  Device& current = device(host_thread().device);
  start(current);
  require_healthy(current);
  return current;
}

std::shared_ptr<Stream> Call::stream(polygpuSimStream_t handle) {
  auto found = handle == nullptr ? current_device().null_stream : machine.streams.at(handle);
  require_healthy(found->device);
  return found;
}

void Call::enqueue(Stream& stream, Work work, std::vector<Marker> after) {
  if (stream.capture) return capture(stream, std::move(work));

  Device& owner = stream.device;
  if (&stream == owner.null_stream.get()) {
    for (const auto& other : machine.engine.streams()) {
      if (&other->device == &owner && other->blocking && !other->queue.empty())
        after.push_back(other->tail());
    }
  } else if (stream.blocking) {
    after.push_back(owner.null_stream->tail());
  }

  const bool counts = work.kind == Work::Kind::transfer || work.kind == Work::Kind::compute;
  if (counts && ++owner.operations == owner.config.lost_at_operation) {
    work.run = [] { return polygpuSimErrorLaunchFailure; };
  }
  machine.engine.submit(lock, stream, {std::move(work), std::move(after)});
}

void Call::synchronize(Stream& stream) {
  require_not_capturing(stream);
  if (&stream == stream.device.null_stream.get()) enqueue(stream, {});
  machine.engine.wait(lock, stream.tail());
  require_healthy(stream.device);
}

void Call::drain(const Device& device) {
  std::vector<Marker> tails;
  for (const auto& stream : machine.engine.streams()) {
    if (&stream->device == &device) tails.push_back(stream->tail());
  }
  for (const Marker& tail : tails) machine.engine.wait_unless_hung(lock, tail);
}

}  // namespace polygpu::sim
