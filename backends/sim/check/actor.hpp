// The heart of the checker. Each access of the program's goes from a hook (hooks.cpp) to the thread's Actor,
// which finds its region (regions.hpp), checks its bounds and its space, and compares it with the earlier
// accesses in the region's shadow memory (shadow.hpp). Two accesses race unless one happens before the other
// (happens_before.hpp). What is found is worded in findings.cpp and printed by reports.cpp.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "sim/check/block_order.hpp"
#include "sim/check/findings.hpp"
#include "sim/check/guesses.hpp"
#include "sim/check/regions.hpp"
#include "sim/check/unwritten_reads.hpp"

namespace polygpu::sim::check {

/// An atomic operation that the program is about to make.
struct Atomic {
  /// What it turned out to do.
  enum class Effect : std::uint8_t { load, store, exchange, update };
  struct Outcome {
    Effect effect;
    std::optional<Comparison> comparison{};  ///< For a compare-and-swap.
  };

  const volatile void* word;
  std::size_t bytes;
  AtomicScope scope;
  const void* return_address;
  bool is_release = false;  ///< By its memory order. Any other releases only after a fence.
};

/// The checker's state for whatever a host thread is running: the program's own code, a stream's operation,
/// or the blocks of a kernel. It owns its caches and, in a kernel, the order within the block; the timeline
/// is borrowed. Only that thread changes it, so it has no lock.
class Actor {
 public:
  /// The first access after each release begins a new epoch of the timeline, which is a copy of
  /// `description`.
  Actor(Timeline& timeline, const Epoch& description, std::uint64_t peers = 0);
  /// For blocks of a kernel, whose epoch has begun. `arguments` is where the kernel's arguments lie.
  Actor(const Actor& kernel, unsigned warp_size, AddressRange arguments);

  /// The calling thread's innermost.
  static Actor& current() { return current_ != nullptr ? *current_ : own(); }
  /// Makes it the current one, or with null, the thread's own again.
  static void set_current(Actor* actor) noexcept { current_ = actor; }
  /// The calling thread is about to end.
  static void retire_own();

  /// For a plain access. True if some of the bytes were uninitialized.
  bool access(std::uintptr_t address, std::size_t bytes, AccessKind kind,
              const void* return_address = nullptr);
  /// The fast path, for a kernel's instruction that stays in the region of its last access. False leaves the
  /// access to access().
  bool try_fast_path(std::uintptr_t address, std::size_t bytes, AccessKind kind, const void* return_address);
  /// A read and a write, after which what was uninitialized in the source is so in the target.
  void copy(std::uintptr_t to, std::uintptr_t from, std::size_t bytes, const void* return_address = nullptr);
  /// Does what the last access has left until it was made. It must come before anything that changes the
  /// actor's clock.
  void finish_deferred();

  // The members from here to join() are in actor_atomics.cpp.
  /// Calls `carry_out`, in one step with the checker's own work.
  void atomic(const Atomic& atomic, const std::function<Atomic::Outcome()>& carry_out);
  void volatile_access(std::uintptr_t address, std::size_t bytes, AccessKind kind,
                       const void* return_address);
  void fence(AtomicScope scope);
  // For a barrier of some of a block's threads, by its address.
  void release_to_block(const void* barrier);
  void acquire_from_block(const void* barrier);
  // For the host's locks and the like, by their addresses.
  void release(const void* object);
  void acquire(const void* object);
  /// Ends the epoch and returns the clock, for work that is handed over.
  VectorClock release_clock();
  /// All that `clock` covers happens before what the actor does next.
  void join(const VectorClock& clock);

  // For a kernel.
  void begin_block(std::uint32_t number);
  void pass_barrier();
  void sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp);

  [[nodiscard]] const VectorClock& clock() const noexcept { return timeline_.clock; }
  [[nodiscard]] BlockOrder* block() noexcept { return block_ ? &*block_ : nullptr; }
  /// The number of the current epoch, which it begins if there is none.
  [[nodiscard]] std::uint32_t epoch();
  /// For what the running thread does now.
  AccessRecord record(AccessKind kind, Site site = {});

 private:
  // The caches' sizes, in entries: enough for the arrays, and the loads and stores, of a usual kernel.
  static constexpr std::size_t cached_ranges = 16;
  static constexpr std::size_t cached_fast_paths = 128;
  // About the least distance between two calls of a hook, in bytes of code.
  static constexpr std::uintptr_t call_spacing = 8;

  /// The region in which an instruction last made a valid access.
  struct FastPath {
    const void* return_address = nullptr;
    const Region* region = nullptr;
    Shadow* shadow = nullptr;
    Site site{};
  };

  /// An access, and the shadow memory to check it against. That is null if races cannot be looked for.
  struct Located {
    MemoryAccess access;
    Shadow* shadow;

    [[nodiscard]] std::size_t offset() const noexcept { return access.address - access.region->start; }
  };

  /// A volatile read whose hook has run, and the version of its SyncObject then.
  struct Poll {
    Located read;
    std::uint64_t version;
  };

  FastPath& fast_path_for(const void* return_address) {
    return fast_paths_[reinterpret_cast<std::uintptr_t>(return_address) / call_spacing % fast_paths_.size()];
  }
  static Actor& own();
  const AddressRange& range_of(std::uintptr_t address);
  const AddressRange& find_range(std::uintptr_t address);
  [[nodiscard]] bool may_reach(const Region& region, AccessKind kind) const;
  /// Reports what is wrong with the access whatever other accesses there were. False if races cannot be
  /// looked for.
  bool validate(const MemoryAccess& access) const;
  std::size_t bytes_in_one_mapping(std::uintptr_t address, std::size_t bytes);
  Located locate(std::uintptr_t address, std::size_t bytes, AccessKind kind, const void* return_address);
  /// Returns the kind to record it as.
  AccessKind note_for_unwritten_reads(const MemoryAccess& access);
  bool check_plain(Located located);
  /// False if there was no race to report.
  bool report_races(const MemoryAccess& access, const Shadow::Verdict& verdict);
  void note_unwritten_read(const Located& read, const Shadow::Verdict& verdict);

  Shadow::Verdict synchronize(const LockedSyncObject& object, Located& located, Atomic::Effect effect,
                              bool is_release);
  void acquire(const SyncObject& object, AccessRecord reader);
  void acquire_for_guess(const MemoryAccess& read);
  void finish_poll();

  static inline constinit thread_local Actor* current_ = nullptr;

  Timeline& timeline_;
  Epoch description_;
  std::uint32_t epoch_ = 0;  ///< 0 between a release and the next access.
  std::uint64_t peers_;      ///< The devices whose memory its own may reach, as bits.
  std::optional<BlockOrder> block_;
  HappensBefore order_;
  bool has_fenced_ = false;

  AddressRange arguments_;
  std::array<AddressRange, cached_ranges> ranges_{};  ///< The latest that find_region() gave, as a ring.
  std::size_t ranges_found_ = 0;
  unsigned generation_ = 0;  ///< The borrowed_generation that the caches are good for.

  std::array<FastPath, cached_fast_paths> fast_paths_{};

  RecentReads recent_reads_;
  UnwrittenReads unwritten_reads_;
  /// A hook runs before its load, so a volatile one may read what is released in between.
  std::optional<Poll> poll_;
};

/// The number of the running kernel thread within its block.
inline unsigned running_thread() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

inline bool Actor::try_fast_path(std::uintptr_t address, std::size_t bytes, AccessKind kind,
                                 const void* return_address) {
  const auto& [known_address, region, shadow, site] = fast_path_for(return_address);
  if (known_address != return_address || !block_ || poll_ || unwritten_reads_.is_watching()) return false;
  const std::size_t offset = address - region->start;
  if (offset >= region->bytes || bytes > region->bytes - offset ||
      region->state.load(std::memory_order_relaxed) == Region::State::freed)
    return false;
  AccessRecord now = make_record(block_->segment(), running_thread(), site, kind);
  if (kind == AccessKind::read) {
    recent_reads_.note(now, address, bytes);
  } else {
    recent_reads_.note_other_access();
  }
  if (!shadow->try_fast_path(offset, bytes, now, order_))
    check_plain({{now, address, bytes, region}, shadow});
  return true;
}

/// The next place in one sequence of all that host threads queue and do. A report lists accesses in that
/// order.
std::uint64_t next_issue_order() noexcept;

}  // namespace polygpu::sim::check
