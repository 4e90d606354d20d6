#include "sim/machine/address_space.hpp"

#include <cstring>
#include <iterator>
#include <new>

#include "sim/check/regions.hpp"
#include "sim/machine/device.hpp"

namespace polygpu::sim {
namespace {

/// Managed memory comes in pages. The rest meets the textureAlignment that the devices report.
std::align_val_t alignment_of_kind(Allocation::Kind kind) {
  return std::align_val_t{kind == Allocation::Kind::managed ? managed_page_bytes : 512};
}

check::Region* checker_region_for(Allocation::Kind kind, const Device& owner, std::size_t bytes,
                                  std::byte* borrowed) {
  using enum check::Region::Space;
  // In the order of Allocation::Kind.
  constexpr std::array spaces{device, variable, pinned, managed, registered, managed};
  if constexpr (is_checking)
    return &check::add_region(spaces.at(static_cast<std::size_t>(kind)), owner.ordinal, bytes, borrowed);
  return nullptr;
}

std::byte* storage_for_allocation(Allocation::Kind kind, const check::Region* region, std::size_t bytes,
                                  std::byte* borrowed) {
  if constexpr (is_checking) return region->data();
  if (borrowed != nullptr) return borrowed;
  return static_cast<std::byte*>(::operator new(bytes, alignment_of_kind(kind)));
}

}  // namespace

Allocation::Allocation(Kind its_kind, Device& owner, std::size_t size, std::byte* borrowed)
    : kind(its_kind),
      device(owner),
      bytes(size),
      region(checker_region_for(its_kind, owner, size, borrowed)),
      data(storage_for_allocation(its_kind, region, size, borrowed)),
      usable_bytes(size) {
  if (!is_borrowed()) std::memset(data, owner.config.fill, bytes);
}

Allocation::~Allocation() {
  if constexpr (is_checking) {
    check::free_region(*region);
  } else if (!is_borrowed()) {
    ::operator delete(data, alignment_of_kind(kind));
  }
}

bool Allocation::covers(const void* first, std::size_t size) const {
  const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(first) - data);
  return offset <= usable_bytes && size <= usable_bytes - offset;
}

polygpuSimMemoryType Allocation::type() const noexcept {
  if (kind == Kind::device || kind == Kind::variable) return polygpuSimMemoryTypeDevice;
  return kind == Kind::pinned || kind == Kind::registered ? polygpuSimMemoryTypeHost
                                                          : polygpuSimMemoryTypeManaged;
}

const AddressSpace::Entry& AddressSpace::add(Entry allocation) {
  const std::byte* start = allocation->data;
  return by_start_[start] = std::move(allocation);
}

void AddressSpace::remove(const Allocation& allocation) { by_start_.erase(allocation.data); }

void AddressSpace::remove_if(const std::function<bool(const Allocation&)>& is_unwanted) {
  std::erase_if(by_start_, [&](const auto& entry) { return is_unwanted(*entry.second); });
}

AddressSpace::Entry AddressSpace::find(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = by_start_.upper_bound(byte);
  if (after == by_start_.begin()) return nullptr;
  const Entry& candidate = std::prev(after)->second;
  return std::less{}(byte, candidate->data + candidate->bytes) ? candidate : nullptr;
}

bool AddressSpace::knows_any_of(const void* first, std::size_t size) const {
  const auto* byte = static_cast<const std::byte*>(first);
  return find(first) || by_start_.lower_bound(byte) != by_start_.lower_bound(byte + size);
}

}  // namespace polygpu::sim
