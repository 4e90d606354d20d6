// Whoever is running on a host thread: the program's own code, a stream's operation, or the blocks of a
// kernel.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/check/block_order.hpp"
#include "sim/check/findings.hpp"
#include "sim/check/regions.hpp"

namespace polygpu::sim::check {

class Actor {
 public:
  /// It takes a new tick of the timeline for the first access after each release.
  Actor(Timeline& timeline, const Epoch& description, std::uint64_t peers = 0);
  /// For blocks of a kernel, whose event has begun.
  Actor(const Actor& kernel, unsigned warp_size, AddressRange arguments);

  /// The calling thread's innermost.
  static Actor& current() { return current_ != nullptr ? *current_ : own(); }
  /// Makes it the current one, or with null, the thread's own again.
  static void set_current(Actor* actor) noexcept { current_ = actor; }
  /// The calling thread is about to end.
  static void retire_own();

  void access(std::uintptr_t address, std::size_t bytes, AccessKind kind,
              const void* return_address = nullptr);
  /// Quick for an instruction of a kernel that goes on as it did before. False leaves the access to access().
  bool try_fast_path(std::uintptr_t address, std::size_t bytes, AccessKind kind, const void* return_address);
  /// Deals with what access() has put off. It must come before anything that changes what the actor knows.
  void finish_deferred();

  void fence();
  /// An atomic that is relaxed, as all of a kernel's are, releases only after a fence.
  void release(const void* object, bool is_relaxed = false);
  void acquire(const void* object);
  /// For work that a host thread hands over, and that it waits for.
  VectorClock release_clock();
  void join(const VectorClock& clock);

  [[nodiscard]] const VectorClock& clock() const noexcept { return timeline_.clock; }
  [[nodiscard]] BlockOrder* block() noexcept { return block_ ? &*block_ : nullptr; }
  [[nodiscard]] std::uint32_t epoch();
  /// For what the running thread does now.
  AccessRecord record(AccessKind kind, Site site = {});

 private:
  /// Where an instruction has been found to be in order.
  struct FastPath {
    const void* return_address = nullptr;
    const Region* region = nullptr;
    Shadow* shadow = nullptr;
    Site site{};
  };

  FastPath& fast_path_for(const void* return_address) {
    return fast_paths_[reinterpret_cast<std::uintptr_t>(return_address) / 8 % fast_paths_.size()];
  }
  static Actor& own();
  const AddressRange& range_of(std::uintptr_t address);
  const AddressRange& find_range(std::uintptr_t address);
  [[nodiscard]] bool may_reach(const Region& region, AccessKind kind) const;
  bool validate(const MemoryAccess& access) const;
  void check(const MemoryAccess& access, Shadow& shadow);

  POLYGPU_SIM_PER_THREAD static Actor* current_ = nullptr;

  Timeline& timeline_;
  Epoch description_;
  std::uint32_t epoch_ = 0;
  std::uint64_t peers_;  ///< The devices whose memory its own may reach, as bits.
  std::optional<BlockOrder> block_;
  HappensBefore order_;
  bool has_fenced_ = false;

  AddressRange arguments_;
  std::array<AddressRange, 16> ranges_{};
  std::size_t ranges_found_ = 0;
  unsigned generation_ = 0;

  std::array<FastPath, 128> fast_paths_{};

  /// A plain read that races with an atomic. It is forgiven if it is the first guess for an atomic
  /// of its own.
  MemoryAccess cas_seed_{};
  AccessRecord conflict_of_cas_seed_;
  /// A hook runs before its load, so what a volatile one read is acquired afterwards.
  const void* polled_ = nullptr;
  unsigned poller_ = 0;
};

inline unsigned running_thread() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

inline bool Actor::try_fast_path(std::uintptr_t address, std::size_t bytes, AccessKind kind,
                                 const void* return_address) {
  const auto& [known_address, region, shadow, site] = fast_path_for(return_address);
  if (known_address != return_address || !block_ || polled_ != nullptr) return false;
  const std::size_t offset = address - region->start;
  return offset < region->bytes && bytes <= region->bytes - offset &&
         region->state.load(std::memory_order_relaxed) != Region::State::freed &&
         shadow->try_fast_path(offset, bytes, make_record(block_->segment(), running_thread(), site, kind),
                               order_);
}

/// Orders all that the host asks for, and does, in one sequence for the reports.
std::uint64_t next_issue_order() noexcept;

}  // namespace polygpu::sim::check
