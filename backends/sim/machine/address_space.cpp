#include "sim/machine/address_space.hpp"

#include <sys/mman.h>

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
  constexpr std::array spaces{device, variable, pinned, managed, registered, managed, mapped};
  if constexpr (is_checking) {
    if (kind != Allocation::Kind::reserved)
      return &check::add_region(spaces.at(static_cast<std::size_t>(kind)), owner.ordinal, bytes, borrowed);
  }
  return nullptr;
}

std::byte* storage_for_allocation(Allocation::Kind kind, const check::Region* region, std::size_t bytes,
                                  std::byte* borrowed) {
  if (borrowed != nullptr) return borrowed;
  if constexpr (is_checking) return region->data();
  return static_cast<std::byte*>(::operator new(bytes, alignment_of_kind(kind)));
}

AddressSpace::Entry entry_around(const std::map<const std::byte*, AddressSpace::Entry>& by_start,
                                 const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = by_start.upper_bound(byte);
  if (after == by_start.begin()) return nullptr;
  const AddressSpace::Entry& candidate = std::prev(after)->second;
  return std::less{}(byte, candidate->data + candidate->bytes) ? candidate : nullptr;
}

}  // namespace

Allocation::Allocation(Kind its_kind, Device& owner, std::size_t size, std::byte* borrowed)
    : kind(its_kind),
      device(owner),
      bytes(size),
      region(checker_region_for(its_kind, owner, size, borrowed)),
      data(storage_for_allocation(its_kind, region, size, borrowed)),
      usable_bytes(its_kind != Kind::reserved ? size : 0) {
  if (!is_borrowed()) std::memset(data, owner.config.fill, bytes);
}

Allocation::~Allocation() {
  if (kind == Kind::reserved) {
    munmap(data, bytes);
  } else if constexpr (is_checking) {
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
  if (kind == Kind::reserved) return polygpuSimMemoryTypeUnregistered;
  if (kind == Kind::device || kind == Kind::variable || kind == Kind::mapped)
    return polygpuSimMemoryTypeDevice;
  return kind == Kind::pinned || kind == Kind::registered ? polygpuSimMemoryTypeHost
                                                          : polygpuSimMemoryTypeManaged;
}

AddressSpace::ByStart& AddressSpace::map_for(const Allocation& allocation) {
  return allocation.kind == Allocation::Kind::reserved ? reservations_ : by_start_;
}

const AddressSpace::Entry& AddressSpace::add(Entry allocation) {
  Entry& place = map_for(*allocation)[allocation->data];
  return place = std::move(allocation);
}

void AddressSpace::remove(const Allocation& allocation) { map_for(allocation).erase(allocation.data); }

void AddressSpace::remove_if(const std::function<bool(const Allocation&)>& is_unwanted) {
  std::erase_if(by_start_, [&](const auto& entry) { return is_unwanted(*entry.second); });
}

AddressSpace::Entry AddressSpace::find(const void* address) const {
  const Entry found = entry_around(by_start_, address);
  return found ? found : reservation_around(address);
}

AddressSpace::Entry AddressSpace::reservation_around(const void* address) const {
  return entry_around(reservations_, address);
}

std::vector<AddressSpace::Entry> AddressSpace::starting_in(const void* first, std::size_t size) const {
  const auto* byte = static_cast<const std::byte*>(first);
  std::vector<Entry> found;
  for (auto next = by_start_.lower_bound(byte); next != by_start_.lower_bound(byte + size); ++next)
    found.push_back(next->second);
  return found;
}

bool AddressSpace::is_granted(const void* first, std::size_t size, bool is_write,
                              std::optional<int> device) const {
  const auto* next = static_cast<const std::byte*>(first);
  for (const std::byte* const end = next + size; next < end;) {
    const Entry mapping = entry_around(by_start_, next);
    if (!mapping || !mapping->grants) return false;
    const Grants& grants = *mapping->grants;
    if (device ? !grants.allow(*device, is_write) : (is_write ? grants.writers : grants.readers) == 0)
      return false;
    next = mapping->data + mapping->bytes;
  }
  return true;
}

std::vector<AddressSpace::Entry> AddressSpace::owned_by(const Device& device) const {
  std::vector<Entry> owned;
  for (const auto& [start, allocation] : by_start_) {
    if (&allocation->device == &device) owned.push_back(allocation);
  }
  return owned;
}

bool AddressSpace::knows_any_of(const void* first, std::size_t size) const {
  return find(first) || !starting_in(first, size).empty();
}

}  // namespace polygpu::sim
