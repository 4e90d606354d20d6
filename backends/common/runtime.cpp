// The calls that differ between CUDA, HIP and the simulator by their prefix alone.
#include "common/runtime.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "common/text.hpp"
#include "seam/monitor.hpp"

namespace polygpu::backend {
namespace {

Outcome classify_error(POLYGPU_VENDOR(Error_t) error) noexcept {
  switch (error) {
    case POLYGPU_VENDOR(ErrorNotReady): return Outcome::not_ready;
    case POLYGPU_VENDOR(ErrorPeerAccessAlreadyEnabled): return Outcome::already_enabled;
    case POLYGPU_VENDOR(ErrorMemoryAllocation): return Outcome::out_of_memory;
    case POLYGPU_VENDOR(ErrorNoDevice): return Outcome::no_device;
    case POLYGPU_VENDOR(ErrorInvalidDeviceFunction): return Outcome::no_kernel_image;
    case POLYGPU_VENDOR(ErrorNotSupported): return Outcome::unsupported;
    case POLYGPU_VENDOR(ErrorIllegalAddress):
    case POLYGPU_VENDOR(ErrorAssert):
    case POLYGPU_VENDOR(ErrorLaunchFailure): return Outcome::device_lost;
    default: return vendor::outcome_of(error);
  }
}

}  // namespace

Status failure_of(POLYGPU_VENDOR(Error_t) error) noexcept {
  // The last error is cleared only if it is this one. Some runtimes do not store "not ready", and then the
  // slot may still hold an error of the user's.
  if (POLYGPU_VENDOR(PeekAtLastError)() == error) static_cast<void>(POLYGPU_VENDOR(GetLastError)());
  return {classify_error(error), static_cast<int>(error), vendor::name_of(error)};
}

Status status_of_code(int code) noexcept { return status_of(static_cast<POLYGPU_VENDOR(Error_t)>(code)); }

// CUDA and HIP number these alike: a bad address, a watchdog's timeout and an assertion; then, under CUDA, a
// stack overflow and four kinds of bad instruction or access. "Launch failure" is left out, since failing
// hardware gives that too.
bool is_kernel_fault(const Status& loss) noexcept {
  constexpr std::array codes{700, 702, 710, 714, 715, 716, 717, 718};
  return std::ranges::count(codes, loss.code) != 0;
}

bool kernel_fault_loses_all_devices() noexcept { return vendor::rocm_release().has_value(); }

bool graphs_keep_to_their_gpus() noexcept { return !vendor::rocm_release(); }

std::string_view name() noexcept { return vendor::name; }

std::span<const char* const> visibility_variables() noexcept { return vendor::visibility_variables; }

Status count_devices(int& count) noexcept {
  count = 0;
  return status_of(POLYGPU_VENDOR(GetDeviceCount)(&count));
}

Status read_properties(Ordinal device, DeviceProperties& properties) {
  vendor::DeviceProp raw{};
  const Status status = status_of(POLYGPU_VENDOR(GetDeviceProperties)(&raw, static_cast<int>(device)));
  if (!status.ok()) return status;
  const auto extent = [](const auto& sizes) { return Extent(sizes[0], sizes[1], sizes[2]); };
  properties.name = raw.name;
  properties.architecture = vendor::architecture_of(raw);
  properties.compute_capability = {raw.major, raw.minor};
  properties.uuid = vendor::uuid_of(static_cast<int>(device));
  std::array<char, 32> address{};
  if (status_of(POLYGPU_VENDOR(DeviceGetPCIBusId)(address.data(), address.size(), static_cast<int>(device)))
          .ok())
    properties.pci_address = text::lowercase(address.data());
  properties.memory_bytes = raw.totalGlobalMem;
  properties.compute_units = raw.multiProcessorCount;
  properties.warp_size = raw.warpSize;
  properties.max_block_threads = static_cast<std::size_t>(raw.maxThreadsPerBlock);
  properties.max_block = extent(raw.maxThreadsDim);
  properties.max_grid = extent(raw.maxGridSize);
  properties.max_shared_bytes = vendor::max_shared_bytes_of(static_cast<int>(device));
  properties.integrated = raw.integrated != 0;
  return status;
}

namespace {

/// 0 if the runtime does not say.
template <class Attribute>
int read_attribute(Ordinal device, Attribute attribute) noexcept {
  int value = 0;
  const Status status =
      status_of(POLYGPU_VENDOR(DeviceGetAttribute)(&value, attribute, static_cast<int>(device)));
  return status.ok() ? value : 0;
}

}  // namespace

void read_clocks(Ordinal device, int& core, int& memory) noexcept {
  core = read_attribute(device, vendor::core_clock);
  memory = read_attribute(device, vendor::memory_clock);
}

int memory_bus_width(Ordinal device) noexcept { return read_attribute(device, vendor::memory_bus_width); }

Status read_memory(std::size_t& free_bytes, std::size_t& total_bytes) noexcept {
  return status_of(POLYGPU_VENDOR(MemGetInfo)(&free_bytes, &total_bytes));
}

Status current_device(Ordinal& device) noexcept {
  int ordinal = 0;
  const Status status = status_of(POLYGPU_VENDOR(GetDevice)(&ordinal));
  device = Ordinal{ordinal};
  return status;
}

Status select_device(Ordinal device) noexcept {
  return status_of(POLYGPU_VENDOR(SetDevice)(static_cast<int>(device)));
}

Status can_access_peer(Ordinal accessor, Ordinal owner, bool& possible) noexcept {
  int answer = 0;
  const Status status = status_of(
      POLYGPU_VENDOR(DeviceCanAccessPeer)(&answer, static_cast<int>(accessor), static_cast<int>(owner)));
  possible = answer != 0;
  return status;
}

Status enable_peer_access(Ordinal owner) noexcept {
  return status_of(POLYGPU_VENDOR(DeviceEnablePeerAccess)(static_cast<int>(owner), 0));
}

Status read_priority_range(int& lowest, int& highest) noexcept {
  return status_of(POLYGPU_VENDOR(DeviceGetStreamPriorityRange)(&lowest, &highest));
}

Status create_stream(int priority, Stream& stream) noexcept {
  const auto create = [&] {
    POLYGPU_VENDOR(Stream_t) created = nullptr;
    const Status status = status_of(
        POLYGPU_VENDOR(StreamCreateWithPriority)(&created, POLYGPU_VENDOR(StreamNonBlocking), priority));
    stream = reinterpret_cast<Stream>(created);
    return status;
  };
  // ROCr fills a table when a queue is first given a priority, with no lock. Two threads that do so at once
  // corrupt the heap, so the others wait for the first.
  static std::once_flag first_with_priority;
  std::optional<Status> first;
  if (priority != 0 && vendor::rocm_release()) std::call_once(first_with_priority, [&] { first = create(); });
  return first ? *first : create();
}

Status destroy(Stream stream) noexcept { return status_of(POLYGPU_VENDOR(StreamDestroy)(native(stream))); }

Status query(Stream stream) noexcept { return status_of(POLYGPU_VENDOR(StreamQuery)(native(stream))); }

Status synchronize(Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(StreamSynchronize)(native(stream)));
}

// Not LaunchHostFunc, which ROCm 5.2 does not export and which CUDA skips after an error.
Status add_callback(Stream stream, HostCallback& callback) noexcept {
  const auto run = [](POLYGPU_VENDOR(Stream_t), auto error, void* target) {
    static_cast<HostCallback*>(target)->run(static_cast<int>(error) == 0);
  };
  return status_of(POLYGPU_VENDOR(StreamAddCallback)(native(stream), run, &callback, 0));
}

Status allocate_device(std::size_t bytes, std::byte*& memory) noexcept {
  void* allocated = nullptr;
  const Status status = status_of(POLYGPU_VENDOR(Malloc)(&allocated, bytes));
  memory = static_cast<std::byte*>(allocated);
  return status;
}

Status free_device(std::byte* memory) noexcept { return status_of(POLYGPU_VENDOR(Free)(memory)); }

Status allocate_pinned(std::size_t bytes, std::byte*& memory) noexcept {
  void* allocated = nullptr;
  const Status status = status_of(vendor::allocate_pinned(&allocated, bytes));
  memory = static_cast<std::byte*>(allocated);
  return status;
}

Status free_pinned(std::byte* memory) noexcept { return status_of(vendor::free_pinned(memory)); }

// Older runtimes refuse to describe memory that they do not know.
bool is_pageable(const std::byte* memory) noexcept {
  vendor::PointerAttributes attributes{};
  return !status_of(vendor::describe(memory, attributes)).ok() || vendor::is_pageable(attributes);
}

Status copy(std::byte* to, const std::byte* from, std::size_t bytes, Stream stream) noexcept {
  return status_of(
      POLYGPU_VENDOR(MemcpyAsync)(to, from, bytes, POLYGPU_VENDOR(MemcpyDefault), native(stream)));
}

Status copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t rows, Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(Memcpy2DAsync)(to, to_pitch, from, from_pitch, row_bytes, rows,
                                                 POLYGPU_VENDOR(MemcpyDefault), native(stream)));
}

Status fill(std::byte* memory, std::byte value, std::size_t bytes, Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(MemsetAsync)(memory, std::to_integer<int>(value), bytes, native(stream)));
}

Status allow_shared_memory(const detail::KernelEntry& kernel, std::size_t bytes) noexcept {
  POLYGPU_VENDOR(FuncAttributes) attributes{};
  const auto known = POLYGPU_VENDOR(FuncGetAttributes)(&attributes, kernel.function);
  if (known != POLYGPU_VENDOR(Success) ||
      bytes <= static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes))
    return status_of(known);
  return status_of(POLYGPU_VENDOR(FuncSetAttribute)(
      kernel.function, POLYGPU_VENDOR(FuncAttributeMaxDynamicSharedMemorySize), static_cast<int>(bytes)));
}

}  // namespace polygpu::backend
