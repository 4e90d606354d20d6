// Runtime calls: allocating device, pinned and managed memory, and registering the program's own.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>

#include "sim/check/runtime.hpp"
#include "sim/runtime/allocating.hpp"
#include "sim/runtime/graphs/memory.hpp"

using namespace polygpu::sim;

namespace {

// In bytes, so that each row is aligned like an allocation.
constexpr std::size_t pitch_alignment = 512;
// HIP's flags for how AMD's caches treat pinned memory. On NVIDIA GPUs they are 0.
constexpr unsigned amd_coherence_flags = 0xc0000000;  // Coherent and NonCoherent, which exclude each other
constexpr unsigned amd_pinned_flags = amd_coherence_flags | 0x20000000;
// Portable, Mapped, IoMemory and ReadOnly.
constexpr unsigned registration_flags = 0xf;

std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// Whether the process has memory at every page of the range.
bool is_mapped_on_host(void* memory, std::size_t bytes) {
  const auto into_page =
      reinterpret_cast<std::uintptr_t>(memory) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return msync(static_cast<std::byte*>(memory) - into_page, into_page + bytes, MS_ASYNC) == 0 ||
         errno != ENOMEM;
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
// stream-ordered. ROCm 6 waits even then.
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
    if (free_graph_memory(call, memory, nullptr)) return;
    for (const Device& device : call.machine.devices) {
      const bool has_it_mapped = &device == &allocation->device || !allocation->is_on_device() ||
                                 device.context.peers.contains(allocation->device.ordinal);
      if (has_it_mapped && (!allocation->pool || call.machine.config.is_rocm_6())) call.drain(device);
    }
    require_healthy(allocation->device);
    // Another thread may have freed it during the wait.
    require(call.machine.memory.find(memory) == allocation, otherwise);
    remove_allocation(call, *allocation);
    if constexpr (is_checking) check::free_after(*allocation->region, {}, allocation);
  });
}

// HIP has one function behind hipFree and hipHostFree, so either frees what the other is meant for.
polygpuSimError_t free_either_side(void* memory) {
  return free_allocation(memory,
                         {Allocation::Kind::device, Allocation::Kind::managed, Allocation::Kind::pinned});
}

bool simulates_amd() { return Machine::instance().config.is_amd(); }

}  // namespace

namespace polygpu::sim {

void require_room(Call& call, Allocation::Kind kind, const Device& device, std::size_t bytes) {
  const bool fits =
      bytes < host_memory_bytes() && (kind != Allocation::Kind::device || bytes <= device.free_bytes());
  require(!next_allocation_fails(call.machine) && fits, polygpuSimErrorMemoryAllocation);
}

AddressSpace::Entry allocate(Call& call, Allocation::Kind kind, Device& device, std::size_t bytes) {
  require_room(call, kind, device, bytes);
  auto allocation = call.machine.memory.add(std::make_shared<Allocation>(kind, device, bytes));
  if (kind != Allocation::Kind::device) return allocation;
  if (const auto cell = device.config.faults.bad_cell)
    device.silent_errors.place_bad_cell(allocation, *cell, device.context.allocated_bytes);
  device.context.allocated_bytes += bytes;
  return allocation;
}

void readmit_allocation(Call& call, const AddressSpace::Entry& allocation) {
  Device& device = allocation->device;
  require_room(call, Allocation::Kind::device, device, allocation->bytes);
  call.machine.memory.add(allocation);
  device.context.allocated_bytes += allocation->bytes;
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
    if (available != nullptr) *available = device.free_bytes();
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
  if (has_overflowed && rows != 0 && simulates_amd()) return note_result(polygpuSimErrorInvalidValue);
  return polygpuSimMalloc(memory, has_overflowed ? SIZE_MAX : saturating_product(*pitch, rows));
}

polygpuSimError_t polygpuSimMalloc3D(polygpuSimPitchedPtr* memory, polygpuSimExtent extent) {
  if (memory == nullptr) return note_result(polygpuSimErrorInvalidValue);
  *memory = {nullptr, 0, extent.width, extent.height};
  return polygpuSimMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                               saturating_product(extent.height, extent.depth));
}

polygpuSimError_t polygpuSimFree(void* memory) {
  if (simulates_amd()) return free_either_side(memory);
  return free_allocation(memory, {Allocation::Kind::device, Allocation::Kind::managed});
}

polygpuSimError_t polygpuSimHostAlloc(void** memory, std::size_t bytes, unsigned flags) {
  if (!simulates_amd()) flags &= ~amd_pinned_flags;
  // No other bit may be above CUDA's highest flag.
  const bool are_known = (flags & ~amd_pinned_flags) < 2 * polygpuSimHostAllocWriteCombined;
  if (!are_known || (flags & amd_coherence_flags) == amd_coherence_flags)
    return note_result(polygpuSimErrorInvalidValue);
  return allocate_now(memory, Allocation::Kind::pinned, bytes, flags);
}

polygpuSimError_t polygpuSimMallocHost(void** memory, std::size_t bytes) {
  return polygpuSimHostAlloc(memory, bytes, polygpuSimHostAllocDefault);
}

polygpuSimError_t polygpuSimFreeHost(void* memory) {
  if (simulates_amd()) return free_either_side(memory);
  return free_allocation(memory, {Allocation::Kind::pinned});
}

polygpuSimError_t polygpuSimHostRegister(void* memory, std::size_t bytes, unsigned flags) {
  return api([&](Call& call) {
    Device& device = call.current_device();
    require(memory != nullptr && bytes != 0 && bytes < host_memory_bytes() && flags <= registration_flags);
    require(is_mapped_on_host(memory, bytes));
    // HIP accepts the same range again.
    const auto known = call.machine.memory.find(memory);
    if (call.is_amd() && known && known->kind == Allocation::Kind::registered && known->data == memory &&
        known->covers(memory, bytes))
      return;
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
    const auto allocation = call.machine.memory.find(memory);
    require(flags == 0 && allocation && !allocation->is_virtual() &&
            (call.is_amd() || allocation->type() == polygpuSimMemoryTypeHost));
    output(on_device) = memory;
  });
}

polygpuSimError_t polygpuSimHostGetFlags(unsigned* flags, void* memory) {
  return api([&](Call& call) {
    const auto allocation = call.machine.memory.find(memory);
    require(allocation && allocation->type() == polygpuSimMemoryTypeHost);
    // HIP knows only the flags of what it has allocated. CUDA adds that all pinned memory is mapped.
    require(!call.is_amd() || allocation->kind == Allocation::Kind::pinned);
    output(flags) = call.is_amd() ? allocation->flags : allocation->flags | polygpuSimHostAllocMapped;
  });
}

polygpuSimError_t polygpuSimMallocManaged(void** memory, std::size_t bytes, unsigned flags) {
  if ((flags != polygpuSimMemAttachGlobal && flags != polygpuSimMemAttachHost) ||
      (bytes == 0 && simulates_amd()))
    return note_result(polygpuSimErrorInvalidValue);
  return allocate_now(memory, Allocation::Kind::managed, bytes);
}

polygpuSimError_t polygpuSimPointerGetAttributes(polygpuSimPointerAttributes* attributes,
                                                 const void* memory) {
  return api([&](Call& call) {
    require(memory != nullptr || !call.machine.config.is_rocm_6());
    const auto allocation = call.machine.memory.find(memory);
    void* address = const_cast<void*>(memory);
    if (!allocation || allocation->kind == Allocation::Kind::reserved) {
      output(attributes) = {polygpuSimMemoryTypeUnregistered, invalid_device_id, nullptr,
                            call.is_amd() ? nullptr : address, 0};
    } else {
      output(attributes) = {allocation->type(), allocation->device.ordinal, address,
                            allocation->is_on_device() ? nullptr : address, allocation->flags};
    }
  });
}
