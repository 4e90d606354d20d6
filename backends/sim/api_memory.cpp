// Runtime calls: allocation.
#include <unistd.h>

#include "sim/machine.hpp"

using namespace polygpu::sim;

namespace {

std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

bool next_allocation_fails(Machine& machine) {
  const std::uint64_t number = ++machine.allocations;
  const auto& fault = machine.config.allocation_fault;
  return fault && (number == fault->first || (fault->persists && number > fault->first));
}

void* allocate(Call& call, polygpuSimMemoryType type, std::size_t bytes) {
  Device& device = call.current_device();
  if (bytes == 0) return nullptr;
  const bool on_device = type == polygpuSimMemoryTypeDevice;
  const bool fits = bytes < host_memory_bytes() &&
                    (!on_device || bytes <= device.config.memory_bytes - device.allocated_bytes);
  require(!next_allocation_fails(call.machine) && fits, polygpuSimErrorMemoryAllocation);
  void* memory = call.machine.memory.add(type, device, bytes)->data;
  if (on_device) device.allocated_bytes += bytes;
  return memory;
}

// Both vendors wait for the device's work before they free.
void release(Call& call, polygpuSimMemoryType type, void* memory) {
  if (memory == nullptr) {
    call.current_device();
    return;
  }
  const auto allocation = call.machine.memory.find(memory);
  require(allocation && allocation->data == memory && allocation->type == type);
  call.drain(allocation->device);
  require_healthy(allocation->device);
  if (type == polygpuSimMemoryTypeDevice) allocation->device.allocated_bytes -= allocation->bytes;
  call.machine.memory.remove(*allocation);
}

}  // namespace

polygpuSimError_t polygpuSimMemGetInfo(std::size_t* free, std::size_t* total) {
  return api([&](Call& call) {
    const Device& device = call.current_device();
    if (free != nullptr) *free = device.config.memory_bytes - device.allocated_bytes;
    if (total != nullptr) *total = device.config.memory_bytes;
  });
}

polygpuSimError_t polygpuSimMalloc(void** memory, std::size_t bytes) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    *memory = allocate(call, polygpuSimMemoryTypeDevice, bytes);
  });
}

polygpuSimError_t polygpuSimFree(void* memory) {
  return api([&](Call& call) { release(call, polygpuSimMemoryTypeDevice, memory); });
}

polygpuSimError_t polygpuSimHostAlloc(void** memory, std::size_t bytes, unsigned) {
  return api([&](Call& call) {
    output(memory) = nullptr;
    *memory = allocate(call, polygpuSimMemoryTypeHost, bytes);
  });
}

polygpuSimError_t polygpuSimFreeHost(void* memory) {
  return api([&](Call& call) { release(call, polygpuSimMemoryTypeHost, memory); });
}

polygpuSimError_t polygpuSimPointerGetAttributes(polygpuSimPointerAttributes* attributes,
                                                 const void* memory) {
  return api([&](Call& call) {
    const auto allocation = call.machine.memory.find(memory);
    void* address = const_cast<void*>(memory);
    if (!allocation) {
      output(attributes) = {polygpuSimMemoryTypeUnregistered, -2, nullptr, address};
    } else {
      const bool on_device = allocation->type == polygpuSimMemoryTypeDevice;
      output(attributes) = {allocation->type, allocation->device.ordinal, address,
                            on_device ? nullptr : address};
    }
  });
}
