// Runtime calls: device, pinned, registered and managed memory.
#include <unistd.h>

#include <algorithm>
#include <initializer_list>

#include "sim/check/runtime.hpp"
#include "sim/runtime/allocating.hpp"

using namespace polygpu::sim;

namespace {

// In bytes, so that each row is aligned like an allocation.
constexpr std::size_t pitch_alignment = 512;
// CUDA's device numbers for the host, and for memory that belongs to no device.
constexpr int host_device_id = -1;
constexpr int invalid_device_id = -2;
constexpr unsigned amd_cache_hints = 0xe0000000;

std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

bool next_allocation_fails(Machine& machine) {
  const std::uint64_t number = ++machine.allocations;
  const auto& fault = machine.config.allocation_fault;
  return fault && (number == fault->first || (fault->persists && number > fault->first));
}

polygpuSimError_t allocate_now(void** memory, Allocation::Kind kind, std::size_t bytes, unsigned flags = 0) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    Device& device = call.current_device();
    call.require_no_strict_capture();
    if (bytes == 0) return;
    const auto allocation = allocate(call, kind, device, bytes);
    allocation->flags = flags;
    *memory = allocation->data;
  });
}

// Both vendors wait for the work of each device that can reach it before they free, unless the memory is
// stream-ordered.
polygpuSimError_t free_allocation(void* memory, std::initializer_list<Allocation::Kind> kinds,
                                  Error otherwise = polygpuSimErrorInvalidValue) {
  return api([&](Call& call) {
    if (memory == nullptr) {
      call.current_device();  // freeing null is the usual way to start a device
      return;
    }
    call.require_no_strict_capture();
    const auto allocation = call.machine.memory.find(memory);
    require(allocation && allocation->data == memory && std::ranges::count(kinds, allocation->kind) != 0,
            otherwise);
    for (const Device& device : call.machine.devices) {
      const bool has_it_mapped = &device == &allocation->device || !allocation->is_on_device() ||
                                 device.context.peers.contains(allocation->device.ordinal);
      if (has_it_mapped && !allocation->pool) call.drain(device);
    }
    require_healthy(allocation->device);
    // Another thread may have freed it during the wait.
    require(call.machine.memory.find(memory) == allocation, otherwise);
    remove_allocation(call, *allocation);
    if constexpr (is_checking) check::free_after(*allocation->region, {}, allocation);
  });
}

AddressSpace::Entry require_memory_type(Call& call, const void* memory, std::size_t bytes,
                                        polygpuSimMemoryType type) {
  auto allocation = call.machine.memory.find(memory);
  require(allocation && allocation->type() == type && allocation->covers(memory, bytes));
  return allocation;
}

void require_device_or_host(Call& call, int device) {
  if (device != host_device_id) call.device(device);
}

}  // namespace

namespace polygpu::sim {

AddressSpace::Entry allocate(Call& call, Allocation::Kind kind, Device& device, std::size_t bytes) {
  const bool fits =
      bytes < host_memory_bytes() && (kind != Allocation::Kind::device ||
                                      bytes <= device.config.memory_bytes - device.context.allocated_bytes);
  require(!next_allocation_fails(call.machine) && fits, polygpuSimErrorMemoryAllocation);
  auto allocation = call.machine.memory.add(std::make_shared<Allocation>(kind, device, bytes));
  if (kind == Allocation::Kind::device) device.context.allocated_bytes += bytes;
  return allocation;
}

void limit_pending_frees(Call& call, const Device& device) {
  if (device.bytes_awaiting_free > device.config.memory_bytes) call.drain_without_ordering(device);
}

void remove_allocation(Call& call, const Allocation& allocation) {
  if (allocation.kind == Allocation::Kind::device)
    allocation.device.context.allocated_bytes -= allocation.bytes;
  if (allocation.pool) allocation.pool->used -= allocation.bytes;
  call.machine.memory.remove(allocation);
}

}  // namespace polygpu::sim

polygpuSimError_t polygpuSimMemGetInfo(std::size_t* available, std::size_t* total) {
  return api([&](Call& call) {
    const Device& device = call.current_device();
    if (available != nullptr) *available = device.config.memory_bytes - device.context.allocated_bytes;
    if (total != nullptr) *total = device.config.memory_bytes;
  });
}

polygpuSimError_t polygpuSimMalloc(void** memory, std::size_t bytes) {
  return allocate_now(memory, Allocation::Kind::device, bytes);
}

polygpuSimError_t polygpuSimMallocPitch(void** memory, std::size_t* pitch, std::size_t row_bytes,
                                        std::size_t rows) {
  if (pitch == nullptr) return note_result(polygpuSimErrorInvalidValue);
  *pitch = (row_bytes + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
  const bool has_overflowed = *pitch < row_bytes;
  return polygpuSimMalloc(memory, has_overflowed ? SIZE_MAX : saturating_product(*pitch, rows));
}

polygpuSimError_t polygpuSimMalloc3D(polygpuSimPitchedPtr* memory, polygpuSimExtent extent) {
  if (memory == nullptr) return note_result(polygpuSimErrorInvalidValue);
  *memory = {nullptr, 0, extent.width, extent.height};
  return polygpuSimMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                               saturating_product(extent.height, extent.depth));
}

polygpuSimError_t polygpuSimFree(void* memory) {
  return free_allocation(memory, {Allocation::Kind::device, Allocation::Kind::managed});
}

polygpuSimError_t polygpuSimHostAlloc(void** memory, std::size_t bytes, unsigned flags) {
  // But for HIP's three hints about caches, no bit may be above the highest flag.
  if ((flags & ~amd_cache_hints) >= 2 * polygpuSimHostAllocWriteCombined)
    return note_result(polygpuSimErrorInvalidValue);
  return allocate_now(memory, Allocation::Kind::pinned, bytes, flags);
}

polygpuSimError_t polygpuSimMallocHost(void** memory, std::size_t bytes) {
  return polygpuSimHostAlloc(memory, bytes, polygpuSimHostAllocDefault);
}

polygpuSimError_t polygpuSimFreeHost(void* memory) {
  return free_allocation(memory, {Allocation::Kind::pinned});
}

polygpuSimError_t polygpuSimHostRegister(void* memory, std::size_t bytes, unsigned flags) {
  return api([&](Call& call) {
    Device& device = call.current_device();
    require(memory != nullptr && bytes != 0 && bytes < host_memory_bytes());
    require(!call.machine.memory.knows_any_of(memory, bytes), polygpuSimErrorHostMemoryAlreadyRegistered);
    auto allocation = std::make_shared<Allocation>(Allocation::Kind::registered, device, bytes,
                                                   static_cast<std::byte*>(memory));
    allocation->flags = flags;
    call.machine.memory.add(std::move(allocation));
  });
}

polygpuSimError_t polygpuSimHostUnregister(void* memory) {
  if (memory == nullptr) return note_result(polygpuSimErrorInvalidValue);
  return free_allocation(memory, {Allocation::Kind::registered}, polygpuSimErrorHostMemoryNotRegistered);
}

polygpuSimError_t polygpuSimHostGetDevicePointer(void** on_device, void* memory, unsigned flags) {
  return api([&](Call& call) {
    require(flags == 0);
    require_memory_type(call, memory, 0, polygpuSimMemoryTypeHost);
    output(on_device) = memory;
  });
}

polygpuSimError_t polygpuSimHostGetFlags(unsigned* flags, void* memory) {
  return api([&](Call& call) {
    output(flags) =
        require_memory_type(call, memory, 0, polygpuSimMemoryTypeHost)->flags | polygpuSimHostAllocMapped;
  });
}

polygpuSimError_t polygpuSimMallocManaged(void** memory, std::size_t bytes, unsigned flags) {
  if (flags != polygpuSimMemAttachGlobal && flags != polygpuSimMemAttachHost)
    return note_result(polygpuSimErrorInvalidValue);
  return allocate_now(memory, Allocation::Kind::managed, bytes, flags);
}

// Managed memory is as near to every processor as it can be, so these three only check their arguments.

polygpuSimError_t polygpuSimMemPrefetchAsync(const void* memory, std::size_t bytes, int device,
                                             polygpuSimStream_t stream) {
  return api([&](Call& call) {
    call.stream(stream);
    require_memory_type(call, memory, bytes, polygpuSimMemoryTypeManaged);
    require_device_or_host(call, device);
  });
}

polygpuSimError_t polygpuSimMemAdvise(const void* memory, std::size_t bytes, polygpuSimMemoryAdvise advice,
                                      int device) {
  return api([&](Call& call) {
    require_memory_type(call, memory, bytes, polygpuSimMemoryTypeManaged);
    if (advice == polygpuSimMemAdviseSetPreferredLocation || advice >= polygpuSimMemAdviseSetAccessedBy)
      require_device_or_host(call, device);
  });
}

polygpuSimError_t polygpuSimStreamAttachMemAsync(polygpuSimStream_t stream, void* memory, std::size_t bytes,
                                                 unsigned flags) {
  return api([&](Call& call) {
    call.stream(stream);
    require_memory_type(call, memory, bytes, polygpuSimMemoryTypeManaged);
    require(flags == polygpuSimMemAttachGlobal || flags == polygpuSimMemAttachHost ||
            flags == polygpuSimMemAttachSingle);
  });
}

polygpuSimError_t polygpuSimPointerGetAttributes(polygpuSimPointerAttributes* attributes,
                                                 const void* memory) {
  return api([&](Call& call) {
    const auto allocation = call.machine.memory.find(memory);
    void* address = const_cast<void*>(memory);
    if (!allocation) {
      output(attributes) = {polygpuSimMemoryTypeUnregistered, invalid_device_id, nullptr, address};
    } else {
      output(attributes) = {allocation->type(), allocation->device.ordinal, address,
                            allocation->is_on_device() ? nullptr : address};
    }
  });
}
