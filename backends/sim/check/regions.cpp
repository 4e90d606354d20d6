#include "sim/check/regions.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

namespace polygpu::sim::check {
namespace {

// 8 TiB of address space for all the allocations that the program ever makes.
constexpr std::size_t reserved_bytes = std::size_t{1} << 43;
// A region takes three equal slots: a gap, its own bytes, and another gap.
constexpr std::size_t slots_per_region = 3;
constexpr std::size_t least_gap = std::size_t{64} << 10;  // on each side, and a multiple of any page size

/// Owns the reservation and every region, for ever. Any thread may use it, holding `mutex`.
struct Regions {
  Regions() {
    reserved_bounds.low = next;
    reserved_bounds.high = next + reserved_bytes;
  }

  std::mutex mutex;
  std::deque<Region> all;
  std::map<std::uintptr_t, Region*> by_lowest;  ///< With their gaps.
  std::uintptr_t next = reinterpret_cast<std::uintptr_t>(reserve_address_space(reserved_bytes));
};

Regions& regions() {
  static Regions& kept = *new Regions;
  return kept;
}

bool is_borrowed(const Region& region) { return !reserved_bounds.contain(region.start); }

std::size_t rounded_up(std::size_t bytes) { return (bytes + least_gap - 1) / least_gap * least_gap; }

void give_pages_back(const Region& region) {
  madvise(region.data(), rounded_up(region.bytes), MADV_DONTNEED);
}

}  // namespace

void give_up(const char* why) {
  std::fprintf(stderr, "polygpu: the checker cannot go on: %s\n", why);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);  // Exit handlers would enter the checker again.
}

std::byte* reserve_address_space(std::size_t bytes) {
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    give_up("it needs 9 TiB of address space, which ulimit -v or -d, or vm.overcommit_memory=2, forbids");
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  madvise(memory, bytes, MADV_DONTDUMP);
  return static_cast<std::byte*>(memory);
}

Region& add_region(Region::Space space, int device, std::size_t bytes, void* borrowed) {
  const Trace trace = space != Region::Space::kernel_heap ? current_trace() : Trace{};
  const bool starts_blank = space == Region::Space::device || space == Region::Space::kernel_heap;
  auto shadow = std::make_shared<Shadow>(
      bytes, make_record(0, 0, {}, starts_blank ? AccessKind::allocation : AccessKind::write),
      space == Region::Space::shared);

  const std::scoped_lock lock(regions().mutex);
  Region& region = regions().all.emplace_back();
  region.space = space;
  region.device = device;
  region.bytes = bytes;
  region.allocated_at = trace;
  region.shadow = std::move(shadow);
  if (borrowed != nullptr) {
    region.start = reinterpret_cast<std::uintptr_t>(borrowed);
    regions().by_lowest[region.start] = &region;
    borrowed_bounds.low = std::min(borrowed_bounds.low.load(), region.start);
    borrowed_bounds.high = std::max(borrowed_bounds.high.load(), region.start + bytes);
    ++borrowed_generation;
  } else {
    const std::size_t gap = rounded_up(bytes + 1);
    if (slots_per_region * gap > reserved_bounds.high - regions().next)
      give_up("the program has allocated more than 2 TiB, or 40 million times, in all");
    regions().by_lowest[regions().next] = &region;
    region.start = regions().next + gap;
    regions().next += slots_per_region * gap;
  }
  return region;
}

void free_region(Region& region) {
  if (region.state.exchange(Region::State::freed) == Region::State::freed) return;
  const std::scoped_lock lock(regions().mutex);
  region.shadow = nullptr;
  if (!is_borrowed(region)) return give_pages_back(region);
  if (const auto own = regions().by_lowest.find(region.start);
      own != regions().by_lowest.end() && own->second == &region)
    regions().by_lowest.erase(own);
  ++borrowed_generation;
}

void discard_contents(Region& region) {
  if (region.state.exchange(Region::State::unchecked) == Region::State::live) give_pages_back(region);
}

AddressRange find_region(std::uintptr_t address) {
  const std::scoped_lock lock(regions().mutex);
  const auto& by_lowest = regions().by_lowest;
  const auto after = by_lowest.upper_bound(address);
  std::uintptr_t low = 0;
  if (after != by_lowest.begin()) {
    const auto [lowest, region] = *std::prev(after);
    const std::size_t length =
        is_borrowed(*region) ? region->bytes : slots_per_region * (region->start - lowest);
    if (address - lowest < length) return {lowest, length, region, region->shadow};
    low = lowest + length;
  }
  // Regions yet to come must not be hidden, so the range stays out of the reservation.
  if (reserved_bounds.contain(address)) return {.low = address, .length = 1, .is_pageable = true};
  if (address >= reserved_bounds.high) low = std::max(low, reserved_bounds.high.load());
  std::uintptr_t high = UINTPTR_MAX;
  if (after != by_lowest.end()) {
    high = after->first;
  } else if (address < reserved_bounds.low) {
    high = reserved_bounds.low;
  }
  return {.low = low, .length = high - low, .is_pageable = true};
}

std::vector<const Region*> live_regions() {
  const std::scoped_lock lock(regions().mutex);
  std::vector<const Region*> live;
  for (const Region& region : regions().all) {
    if (region.state == Region::State::live) live.push_back(&region);
  }
  return live;
}

}  // namespace polygpu::sim::check
