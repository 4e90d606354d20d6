// Shadow memory: what has been done to each byte of an allocation, as far as a later access could race with
// it.
//
// A cell has the last plain write, two later accesses of other kinds (reads and atomics), and an overflow set
// for any more of those. A page's cells are as large as its accesses allow: a whole page after a copy, and
// four bytes among floats.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/check/block_order.hpp"

namespace polygpu::sim::check {

/// Names an overflow set, and 0 the empty one. A set never changes. Its records name epochs and no threads,
/// so most cells share one.
using SetNumber = std::uint32_t;

/// The read seeded a compare-and-swap loop. From now on, reads by that instruction do not race with atomics.
void note_cas_seed(AccessRecord read);

/// Answers whether an earlier access happens before one that an actor makes now. It borrows the actor's clock
/// and block order, and owns caches of its answers. Only the actor's thread touches it.
class HappensBefore {
 public:
  explicit HappensBefore(const VectorClock& clock, const BlockOrder* block = nullptr)
      : clock_(clock), block_(block) {}

  /// `is_shared` says that the memory is a block's, where other blocks' records mean nothing.
  [[nodiscard]] bool is_before(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    return is_known_before(earlier, now, is_shared) || look_up(earlier, now, is_shared);
  }
  /// The fast path of is_before(). False means only that it does not know.
  [[nodiscard]] bool is_known_before(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    if (earlier.segment == 0 || (earlier.segment == now.segment && earlier.thread == now.thread)) return true;
    return is_shared ? earlier.segment <= block_->shared_horizon()
                     : earlier.segment == known_[earlier.segment % known_.size()];
  }
  [[nodiscard]] bool races(AccessRecord earlier, AccessRecord now, bool is_shared) const;
  /// A member of the set that races with `now`, or else a blank record.
  AccessRecord race_in(SetNumber set, AccessRecord now);
  /// The set with `evicted` added, and without the members that `evicted` or `now` makes redundant.
  SetNumber extend(SetNumber set, AccessRecord evicted, AccessRecord now);

 private:
  // The caches' sizes, in entries. An access's kind has three bits.
  static constexpr std::size_t cached_segments = 16;
  static constexpr std::size_t cached_extensions = 16;
  static constexpr std::size_t kind_codes = 8;

  /// A cached result of extend().
  struct Extension {
    SetNumber from = 0;
    AccessRecord added;
    AccessKind by{};
    SetNumber to = 0;
  };

  [[nodiscard]] bool look_up(AccessRecord earlier, AccessRecord now, bool is_shared) const;

  const VectorClock& clock_;
  const BlockOrder* block_;
  /// Segments that happen before all that the actor does.
  mutable std::array<std::uint32_t, cached_segments> known_{};
  /// By the kind of access, the last set that had no race with it.
  std::array<SetNumber, kind_codes> last_clean_{};
  std::array<Extension, cached_extensions> extensions_{};
};

/// Owns the cells of one region. Every thread that touches the region uses it. Each page's spin lock guards
/// that page's cells, and a thread holds one at a time; the rest never changes.
class Shadow {
 public:
  struct Verdict {
    AccessRecord conflict;  ///< An earlier access that races with this one, or a blank record.
    std::size_t conflict_offset = 0;
    bool is_any_written = false;  ///< Before this access.

    [[nodiscard]] bool has_conflict() const noexcept { return conflict.segment != 0; }
  };

  Shadow(std::size_t bytes, AccessRecord initial, bool is_shared);

  /// Compares the access with those before it, and records it.
  Verdict access(std::size_t offset, std::size_t bytes, AccessRecord now, HappensBefore& order);
  /// The same for the usual plain access: to one cell, with nothing to look up or report. False leaves it to
  /// access().
  bool try_fast_path(std::size_t offset, std::size_t bytes, AccessRecord now, const HappensBefore& order);
  /// Some access that does not come before `now`.
  Verdict find_unordered(AccessRecord now, HappensBefore& order);

 private:
  // A page of shadow memory covers 4 KiB, whatever the system's page size.
  static constexpr unsigned page_shift = 12;
  static constexpr std::size_t page_bytes = std::size_t{1} << page_shift;

  /// Each part of the cells is an array of its own, a plane. A plane that is null has nothing in it yet.
  struct Page {
    void lock() noexcept {
      while (is_locked.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() noexcept { is_locked.store(false, std::memory_order_release); }

    std::atomic<bool> is_locked = false;
    std::uint8_t cell_shift = page_shift;  ///< A cell covers two to this power bytes.
    std::unique_ptr<AccessRecord[]> writes;
    std::array<std::unique_ptr<AccessRecord[]>, 2> others;
    std::unique_ptr<SetNumber[]> sets;
  };

  [[nodiscard]] std::size_t cells_in(const Page& page, unsigned cell_shift) const noexcept;
  template <class T>
  T& cell_of(const Page& page, std::unique_ptr<T[]>& plane, std::size_t cell, T blank = {}) const;
  /// Splits the page's cells into smaller ones.
  void refine(Page& page, unsigned cell_shift) const;
  void examine(const Page& page, std::size_t cell, AccessRecord now, HappensBefore& order,
               Verdict& verdict) const;
  void note_write(Page& page, std::size_t cell, AccessRecord now) const;
  void note_other(Page& page, std::size_t cell, AccessRecord now, HappensBefore& order) const;

  std::size_t bytes_;
  AccessRecord initial_;
  bool is_shared_;
  std::vector<Page> pages_;
};

inline bool Shadow::try_fast_path(std::size_t offset, std::size_t bytes, AccessRecord now,
                                  const HappensBefore& order) {
  Page& page = pages_[offset / page_bytes];
  const std::scoped_lock lock(page);
  const bool is_one_cell = bytes == std::size_t{1} << page.cell_shift && (offset & (bytes - 1)) == 0;
  if (!is_one_cell || page.sets || !page.writes) return false;
  const std::size_t cell = offset % page_bytes >> page.cell_shift;
  const auto is_before = [&](AccessRecord earlier) {
    return order.is_known_before(earlier, now, is_shared_);
  };
  AccessRecord none;  // stands in for a plane that is null
  AccessRecord& first = page.others[0] ? page.others[0][cell] : none;
  AccessRecord& second = page.others[1] ? page.others[1][cell] : none;
  if (!is_before(page.writes[cell])) return false;

  if (now.kind() == AccessKind::write) {
    if (!is_before(first) || !is_before(second)) return false;
    page.writes[cell] = now;
    first = second = {};
    return true;
  }
  const auto is_read = [](AccessRecord other) {
    return other.segment == 0 || other.kind() == AccessKind::read;
  };
  if (page.writes[cell].kind() == AccessKind::allocation || !is_read(first) || !is_read(second)) return false;
  // The read replaces one that happens before it, or the later of two from its own segment.
  AccessRecord& slot = is_before(first) ? first : second;
  const bool are_both_ours = slot.segment == now.segment && first.segment == now.segment;
  if (&slot == &none || (!is_before(slot) && !are_both_ours)) return false;
  slot = now;
  return true;
}

}  // namespace polygpu::sim::check
