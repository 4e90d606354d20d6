#include "sim/address_space.hpp"

#include <cstring>
#include <new>

namespace polygpu::sim {
namespace {

constexpr std::align_val_t alignment{256};

}  // namespace

Allocation::Allocation(polygpuSimMemoryType kind, Device& owner, std::size_t size)
    : type(kind),
      device(owner),
      bytes(size),
      data(static_cast<std::byte*>(::operator new(size, alignment))),
      usable_bytes(size) {
  std::memset(data, poison, bytes);
}

Allocation::~Allocation() { ::operator delete(data, alignment); }

bool Allocation::covers(const void* first, std::size_t size) const {
  const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(first) - data);
  return offset <= usable_bytes && size <= usable_bytes - offset;
}

const AddressSpace::Entry& AddressSpace::add(polygpuSimMemoryType type, Device& device, std::size_t bytes) {
  auto allocation = std::make_shared<Allocation>(type, device, bytes);
  const std::byte* start = allocation->data;
  return by_start_[start] = std::move(allocation);
}

void AddressSpace::remove(const Allocation& allocation) { by_start_.erase(allocation.data); }

AddressSpace::Entry AddressSpace::find(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  auto after = by_start_.upper_bound(byte);
  if (after == by_start_.begin()) return nullptr;
  const Entry& candidate = (--after)->second;
  return std::less{}(byte, candidate->data + candidate->bytes) ? candidate : nullptr;
}

}  // namespace polygpu::sim
