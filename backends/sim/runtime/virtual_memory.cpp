// Runtime calls: virtual memory. It is the host's own: a reservation is pages that nobody may touch, and
// physical memory is shared pages, which can stand at several addresses at once.
#include <polygpu/sim/virtual_memory.h>
#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <span>

#include "sim/check/runtime.hpp"
#include "sim/runtime/allocating.hpp"

using namespace polygpu::sim;

namespace {

/// What a handle stands for. It belongs to no context, so it outlasts a reset of its device.
struct PhysicalMemory {
  Device& device;
  std::span<std::byte> pages;  ///< At an address that only the simulator knows.
  int handles = 1;             ///< How often the program has yet to release it.
  int mappings = 0;
};

/// Machine::mutex guards it.
HandleTable<polygpuSimMemHandle_t, PhysicalMemory>& physical_memories() {
  static auto& kept = *new HandleTable<polygpuSimMemHandle_t, PhysicalMemory>;
  return kept;
}

PhysicalMemory& physical_memory(polygpuSimMemHandle_t handle) {
  return *physical_memories().at(handle, polygpuSimErrorInvalidValue);
}

/// One that the program has not yet released.
PhysicalMemory& held_physical_memory(polygpuSimMemHandle_t handle) {
  PhysicalMemory& memory = physical_memory(handle);
  require(memory.handles > 0);
  return memory;
}

void free_if_unused(polygpuSimMemHandle_t handle) {
  const PhysicalMemory& memory = physical_memory(handle);
  if (memory.handles > 0 || memory.mappings > 0) return;
  munmap(memory.pages.data(), memory.pages.size());
  memory.device.physical_bytes -= memory.pages.size();
  physical_memories().remove(handle);
}

bool is_in_granules(const void* first, std::size_t bytes) {
  return bytes != 0 && (reinterpret_cast<std::uintptr_t>(first) | bytes) % polygpuSimMemGranularity == 0;
}

std::byte* map_host_pages(void* place, std::size_t bytes, int protection, int flags) {
  void* pages = mmap(place, bytes, protection, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, polygpuSimErrorMemoryAllocation);
  return static_cast<std::byte*>(pages);
}

std::byte* reserve_host_pages(std::size_t bytes, std::size_t alignment, void* wanted) {
  std::byte* pages = map_host_pages(wanted, bytes, PROT_NONE, MAP_PRIVATE);
  if (reinterpret_cast<std::uintptr_t>(pages) % alignment == 0) return pages;
  munmap(pages, bytes);

  pages = map_host_pages(nullptr, bytes + alignment, PROT_NONE, MAP_PRIVATE);
  const std::size_t skipped = alignment - reinterpret_cast<std::uintptr_t>(pages) % alignment;
  munmap(pages, skipped);
  if (skipped != alignment) munmap(pages + skipped + bytes, alignment - skipped);
  return pages + skipped;
}

AddressSpace::Entry mapping_at(const Call& call, const void* address) {
  AddressSpace::Entry found = call.machine.memory.find(address);
  require(found && found->kind == Allocation::Kind::mapped);
  return found;
}

/// The mappings in a range that starts in a reservation. It is refused if it would cut one.
std::vector<AddressSpace::Entry> whole_mappings_in(const Call& call, void* first, std::size_t bytes) {
  const AddressSpace::Entry start = call.machine.memory.find(first);
  require(is_in_granules(first, bytes) && bytes < SIZE_MAX / 2 && start && start->is_virtual());
  require(start->kind == Allocation::Kind::reserved || start->data == first);
  std::vector<AddressSpace::Entry> mappings = call.machine.memory.starting_in(first, bytes);
  for (const AddressSpace::Entry& mapping : mappings) {
    const auto offset = static_cast<std::size_t>(mapping->data - static_cast<std::byte*>(first));
    require(mapping->kind == Allocation::Kind::mapped && mapping->bytes <= bytes - offset);
  }
  return mappings;
}

Device& device_at(Call& call, const polygpuSimMemLocation& location) {
  require(location.type == polygpuSimMemLocationTypeDevice);
  return call.device(location.id, polygpuSimErrorInvalidValue);
}

/// The host can protect a page only from all devices at once. The checker tells them apart.
void grant_access(const Allocation& mapping, const polygpuSimMemAccessDesc& grant) {
  Grants& grants = *mapping.grants;
  grants.set(grant.location.id, grant.flags);
  const int protection = (grants.readers != 0 ? PROT_READ : 0) | (grants.writers != 0 ? PROT_WRITE : 0);
  require(mprotect(mapping.data, mapping.bytes, protection) == 0, polygpuSimErrorMemoryAllocation);
}

void unmap(Call& call, const AddressSpace::Entry& mapping) {
  call.machine.memory.remove(*mapping);
  if constexpr (is_checking) check::free_after(*mapping->region, {}, mapping);
  // A graph that has a copy from it keeps its pages, as it does those of memory that was freed.
  if (mapping.use_count() == 1)
    map_host_pages(mapping->data, mapping->bytes, PROT_NONE, MAP_PRIVATE | MAP_FIXED);
  --physical_memory(mapping->physical).mappings;
  free_if_unused(mapping->physical);
}

}  // namespace

polygpuSimError_t polygpuSimMemAddressReserve(void** range, std::size_t bytes, std::size_t alignment,
                                              void* wanted) {
  return api([&](Call& call) {
    require(range != nullptr && is_in_granules(wanted, bytes) && std::popcount(alignment) <= 1);
    require((bytes | alignment) < SIZE_MAX / 2, polygpuSimErrorMemoryAllocation);
    std::byte* pages = reserve_host_pages(bytes, std::max(alignment, polygpuSimMemGranularity), wanted);
    call.machine.memory.add(
        std::make_shared<Allocation>(Allocation::Kind::reserved, call.device(0), bytes, pages));
    *range = pages;
  });
}

polygpuSimError_t polygpuSimMemAddressFree(void* range, std::size_t bytes) {
  return api([&](Call& call) {
    const AddressSpace::Entry reservation = call.machine.memory.reservation_around(range);
    require(reservation && reservation->data == range && reservation->bytes == bytes);
    require(call.machine.memory.starting_in(range, bytes).empty());
    call.machine.memory.remove(*reservation);
  });
}

polygpuSimError_t polygpuSimMemCreate(polygpuSimMemHandle_t* memory, std::size_t bytes, int device) {
  return api([&](Call& call) {
    require(memory != nullptr && is_in_granules(nullptr, bytes));
    Device& owner = call.device(device);
    require_healthy(owner);
    require_room(call, Allocation::Kind::device, owner, bytes);
    std::byte* pages = map_host_pages(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED);
    std::memset(pages, owner.config.fill, bytes);
    owner.physical_bytes += bytes;
    *memory =
        physical_memories().add(std::make_shared<PhysicalMemory>(PhysicalMemory{owner, {pages, bytes}}));
  });
}

polygpuSimError_t polygpuSimMemRetainAllocationHandle(polygpuSimMemHandle_t* memory, void* address) {
  return api([&](Call& call) {
    output(memory) = mapping_at(call, address)->physical;
    ++physical_memory(*memory).handles;
  });
}

polygpuSimError_t polygpuSimMemRelease(polygpuSimMemHandle_t memory) {
  return api([&](Call&) {
    --held_physical_memory(memory).handles;
    free_if_unused(memory);
  });
}

polygpuSimError_t polygpuSimMemGetDevice(int* device, polygpuSimMemHandle_t memory) {
  return api([&](Call&) { output(device) = physical_memory(memory).device.ordinal; });
}

polygpuSimError_t polygpuSimMemMap(void* first, std::size_t bytes, std::size_t offset,
                                   polygpuSimMemHandle_t memory) {
  return api([&](Call& call) {
    AddressSpace& addresses = call.machine.memory;
    PhysicalMemory& physical = held_physical_memory(memory);
    require(is_in_granules(first, bytes));
    require(offset == 0 && bytes == physical.pages.size(), polygpuSimErrorNotSupported);
    const AddressSpace::Entry reservation = addresses.find(first);
    require(reservation && reservation->kind == Allocation::Kind::reserved);
    // It may run on into reservations that touch this one.
    std::vector<AddressSpace::Entry> beneath;
    for (auto* next = static_cast<std::byte*>(first); next < static_cast<std::byte*>(first) + bytes;) {
      beneath.push_back(addresses.reservation_around(next));
      require(beneath.back() != nullptr);
      next = beneath.back()->data + beneath.back()->bytes;
    }
    require(addresses.starting_in(first, bytes).empty());

    // An old size of 0 makes a second mapping of the same pages.
    require(mremap(physical.pages.data(), 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, first) == first &&
                mprotect(first, bytes, PROT_NONE) == 0,
            polygpuSimErrorMemoryAllocation);
    auto mapping = std::make_shared<Allocation>(Allocation::Kind::mapped, physical.device, bytes,
                                                static_cast<std::byte*>(first));
    mapping->reservations = std::move(beneath);
    mapping->physical = memory;
    mapping->grants = std::make_shared<Grants>();
    if constexpr (is_checking) mapping->region->grants = mapping->grants;
    addresses.add(std::move(mapping));
    ++physical.mappings;
  });
}

// The vendors do not wait for work that uses the range. We must, and the checker reports the program that
// needs it.
polygpuSimError_t polygpuSimMemUnmap(void* first, std::size_t bytes) {
  return api([&](Call& call) {
    std::uint64_t users = 0;
    for (const AddressSpace::Entry& mapping : whole_mappings_in(call, first, bytes))
      users |= mapping->grants->readers;
    for (const Device& device : call.machine.devices) {
      if ((users >> device.ordinal & 1) != 0) call.drain_without_ordering(device);
    }
    // Another thread may have changed them during the wait.
    for (const AddressSpace::Entry& mapping : whole_mappings_in(call, first, bytes)) unmap(call, mapping);
  });
}

polygpuSimError_t polygpuSimMemSetAccess(void* first, std::size_t bytes,
                                         const polygpuSimMemAccessDesc* grants, std::size_t count) {
  return api([&](Call& call) {
    require(grants != nullptr && count != 0);
    const std::vector<AddressSpace::Entry> mappings = whole_mappings_in(call, first, bytes);
    std::size_t mapped_bytes = 0;
    for (const AddressSpace::Entry& mapping : mappings) {
      mapped_bytes += mapping->bytes;
      for (const polygpuSimMemAccessDesc& grant : std::span(grants, count)) {
        const Device& accessor = device_at(call, grant.location);
        require(Grants::is_valid(grant.flags));
        require(&accessor == &mapping->device || grant.flags == polygpuSimMemAccessFlagsProtNone ||
                    call.machine.have_direct_link(accessor, mapping->device),
                polygpuSimErrorInvalidDevice);
      }
    }
    require(mapped_bytes == bytes);
    for (const AddressSpace::Entry& mapping : mappings) {
      for (const polygpuSimMemAccessDesc& grant : std::span(grants, count)) grant_access(*mapping, grant);
    }
  });
}

polygpuSimError_t polygpuSimMemGetAccess(unsigned long long* flags, const polygpuSimMemLocation* location,
                                         void* address) {
  return api([&](Call& call) {
    output(flags) = mapping_at(call, address)->grants->of(device_at(call, output(location)).ordinal);
  });
}

polygpuSimError_t polygpuSimMemGetAddressRange(void** first, std::size_t* bytes, void* address) {
  return api([&](Call& call) {
    const AddressSpace::Entry allocation = call.machine.memory.find(address);
    require(allocation && allocation->kind != Allocation::Kind::reserved, polygpuSimErrorSymbolNotFound);
    output(first) = allocation->data;
    output(bytes) = allocation->bytes;
  });
}
