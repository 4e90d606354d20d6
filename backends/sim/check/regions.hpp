// The memory that is checked. It comes from one reservation, with wide gaps, and no address is ever used
// twice. So a stray access is harmless, and always tells which allocation it was meant for.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/check/shadow.hpp"

namespace polygpu::sim {
struct Grants;
struct MemoryPool;
}  // namespace polygpu::sim

namespace polygpu::sim::check {

/// The checker's record of one allocation, which owns its shadow memory. It is kept after the free, for
/// reports. Any thread may read it. The mutex in regions.cpp guards `shadow`; `pool`, `grants` and `freed_at`
/// are written once, under Machine::mutex, and read with no lock; `state` is atomic, and the rest never
/// changes.
struct Region {
  enum class Space : std::uint8_t {
    device,
    variable,
    mapped,
    kernel_heap,
    shared,
    pinned,
    registered,
    managed
  };
  enum class State : std::uint8_t {
    live,
    unchecked,  ///< The library's own.
    dropped,    ///< By the host, while work that may still use it is queued.
    freed,
  };

  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  [[nodiscard]] std::byte* data() const noexcept { return reinterpret_cast<std::byte*>(start); }
  [[nodiscard]] bool is_on_device() const noexcept { return space <= Space::shared; }

  Space space = Space::device;
  int device = 0;
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
  Trace allocated_at{};
  Trace freed_at{};
  std::atomic<State> state = State::live;
  std::shared_ptr<const MemoryPool> pool;
  std::shared_ptr<const Grants> grants;  ///< If it is mapped.
  std::shared_ptr<Shadow> shadow;        ///< Null once it is freed. find_region() hands it to other threads.
};

/// Addresses that are all alike: one region with its gaps, or memory outside all regions. It keeps the shadow
/// alive.
struct AddressRange {
  std::uintptr_t low = 0;
  std::size_t length = 0;
  Region* region = nullptr;
  std::shared_ptr<Shadow> shadow{};
  bool is_pageable = false;

  [[nodiscard]] bool contains(std::uintptr_t address) const noexcept { return address - low < length; }
};

/// `borrowed`, if not null, is the program's own memory.
Region& add_region(Region::Space space, int device, std::size_t bytes, void* borrowed = nullptr);
void free_region(Region& region);
/// Gives its pages back, and leaves it out of all checks.
void discard_contents(Region& region);

AddressRange find_region(std::uintptr_t address);
std::vector<const Region*> live_regions();

/// The addresses between which regions lie. Every hook on the host reads them first, with no lock.
struct Bounds {
  std::atomic<std::uintptr_t> low = UINTPTR_MAX;
  std::atomic<std::uintptr_t> high = 0;

  [[nodiscard, gnu::always_inline]] bool contain(std::uintptr_t address) const noexcept {
    return address >= low.load(std::memory_order_relaxed) && address < high.load(std::memory_order_relaxed);
  }
};
inline constinit Bounds reserved_bounds, borrowed_bounds;
/// Counts the changes to borrowed regions, after which cached ranges must be found again.
inline constinit std::atomic<unsigned> borrowed_generation = 0;

}  // namespace polygpu::sim::check
