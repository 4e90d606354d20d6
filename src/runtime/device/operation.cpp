#include "runtime/device/operation.hpp"

#include <utility>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/deadline.hpp"
#include "support/process.hpp"

namespace polygpu::detail {
namespace {

using backend::Outcome;

thread_local DeviceMemo* device_memo = nullptr;

struct OutcomeMeaning {
  ErrorKind kind;
  const char* text;
};

OutcomeMeaning meaning_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::out_of_memory: return {ErrorKind::out_of_memory, "the device is out of memory"};
    case Outcome::no_device: return {ErrorKind::no_device, "the runtime found no GPU"};
    case Outcome::no_driver:
      return {ErrorKind::no_device, "no GPU driver is installed; install one, or use the sim backend"};
    case Outcome::driver_too_old:
      return {ErrorKind::no_device,
              "the GPU driver is too old for this build; update it, or build with an older toolkit"};
    case Outcome::device_unavailable:
      return {ErrorKind::device_unavailable,
              "the device is busy; another process may hold it in exclusive mode"};
    case Outcome::no_kernel_image:
      return {ErrorKind::device_unavailable,
              "this build has no kernels for the device; add its architecture to CMAKE_CUDA_ARCHITECTURES or "
              "CMAKE_HIP_ARCHITECTURES"};
    case Outcome::device_lost:
      return {ErrorKind::device_lost,
              "the device is lost, most often through a fault in an earlier kernel; this is unrecoverable "
              "until the process restarts"};
    case Outcome::unsupported: return {ErrorKind::unsupported, "not supported"};
    default: return {ErrorKind::vendor, "the runtime reported an error"};
  }
}

/// Whether a GPU still works. "Device lost" may be about another one: a copy from a lost peer fails with it
/// too.
bool gpu_still_answers(backend::Ordinal device) noexcept {
  backend::Ordinal previous{};
  if (!backend::current_device(previous).ok() || !backend::select_device(device).ok()) return false;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  const bool answers = backend::read_memory(free_bytes, total_bytes).ok();
  if (previous != device) leave_device(previous);
  return answers;
}

}  // namespace

std::string explain(backend::Status status) {
  const char* meaning = meaning_of(status.outcome).text;
  if (status.code == 0) return text::concat(meaning, ": ", status.text);
  return text::concat(meaning, " (", status.text, ", code ", status.code, ')');
}

Operation::Operation(const char* name, DeviceState& device, SourceLocation where, EvenIfLost /*tag*/)
    : name_(name), device_(device), where_(where) {
  if (const char* prohibition = vendor_prohibition()) fail(ErrorKind::bad_state, prohibition);
}

Operation::Operation(const char* name, DeviceState& device, SourceLocation where)
    : Operation(name, device, where, EvenIfLost{}) {
  if (const backend::Status* loss = device.gpu.loss()) fail(*loss);
}

Operation::Operation(const char* name, const StreamAt& stream)
    : Operation(name, state_of(stream.stream).device, stream.where) {
  state_of(stream.stream).require_usable(*this);
}

Operation Operation::even_if_lost(const char* name, DeviceState& device) {
  return {name, device, {}, EvenIfLost{}};
}

std::string Operation::message(std::string_view cause) const {
  std::string place;
  if (where_.file != nullptr) {
    const std::string_view path = where_.file;
    place = text::concat(" at ", path.substr(path.rfind('/') + 1), ':', where_.line);
  }
  return text::concat(name_, " on device ", device_.index, place, ": ", cause);
}

Error::Details Operation::details(int vendor_code) const { return {device_.index, vendor_code, where_}; }

void Operation::fail(backend::Status status) const {
  std::string cause = explain(status);
  if (status.outcome == Outcome::device_lost && device_.gpu.loss() == nullptr) {
    if (gpu_still_answers(device_.gpu.ordinal)) {
      cause = "another device that this call needs is lost: " + cause;
    } else {
      device_.gpu.mark_lost(status);
    }
  }
  if (backend::is_kernel_fault(status) && backend::kernel_fault_loses_all_devices())
    cause += "; a kernel's fault on any AMD GPU loses them all";
  if (status.outcome == Outcome::no_kernel_image)
    cause +=
        text::concat("; the device is a ", device_.properties.name, ", ", device_.properties.architecture);
  const ErrorKind kind = meaning_of(status.outcome).kind;
  if (kind == ErrorKind::out_of_memory) throw OutOfMemory(message(cause), details(status.code), {});
  throw Error(kind, message(cause), details(status.code));
}

void Operation::fail(ErrorKind kind, std::string_view cause) const {
  throw Error(kind, message(cause), details());
}

void Operation::fail(std::string_view cause, const OutOfMemory::Bytes& bytes) const {
  throw OutOfMemory(message(cause), details(), bytes);
}

Error Operation::error_about(const DeviceState& culprit, ErrorKind kind, std::string_view cause,
                             int vendor_code) const {
  return {kind, message(cause), {culprit.index, vendor_code, where_}};
}

void Operation::fail_with_timeout(std::chrono::nanoseconds waited) const {
  fail(ErrorKind::timeout, "the work had not finished after " + format_duration(waited));
}

DeviceMemo::DeviceMemo() noexcept { device_memo = this; }

DeviceMemo::~DeviceMemo() { device_memo = nullptr; }

std::optional<backend::Ordinal> enter_device(const Operation& operation) {
  Gpu& gpu = operation.device().gpu;
  DeviceMemo* const memo = device_memo;
  if (memo != nullptr && memo->current == gpu.ordinal) return std::nullopt;
  backend::Ordinal previous{};
  operation.check(backend::current_device(previous));
  const bool is_current = previous == gpu.ordinal && gpu.is_started();
  if (memo != nullptr) memo->current = is_current ? std::optional(previous) : std::nullopt;
  if (is_current) return std::nullopt;
  try {
    operation.check(backend::select_device(gpu.ordinal));
    gpu.start(operation);
  } catch (...) {
    leave_device(previous);
    throw;
  }
  return previous;
}

void leave_device(backend::Ordinal previous) noexcept {
  if (device_memo != nullptr) device_memo->current.reset();
  if (is_process_intact()) static_cast<void>(backend::restore_device(previous));
}

Call::Call(const Operation& operation) : Operation(operation), previous_(enter_device(operation)) {}

Call::~Call() {
  if (previous_) leave_device(*previous_);
}

}  // namespace polygpu::detail

namespace polygpu {

// The device is put back even if it was current already: the guarded code may select another itself.
DeviceGuard::DeviceGuard(Device device) {
  const detail::Operation operation("selecting the device", detail::state_of(device));
  previous_ordinal_ = static_cast<int>(enter_device(operation).value_or(operation.device().gpu.ordinal));
}

DeviceGuard::DeviceGuard(std::optional<Device> device) {
  if (!device) return;
  DeviceGuard selected(*device);
  previous_ordinal_ = std::exchange(selected.previous_ordinal_, std::nullopt);
}

DeviceGuard::~DeviceGuard() {
  if (previous_ordinal_) detail::leave_device(backend::Ordinal{*previous_ordinal_});
}

}  // namespace polygpu
