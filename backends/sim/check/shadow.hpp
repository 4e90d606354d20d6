// What has been done to each byte of an allocation, as far as a later access could race with it.
//
// A cell has the last write, two later accesses that do not exclude each other, and a set for any more of
// those. A page's cells are as large as its accesses allow: a whole page after a copy, and four bytes among
// floats.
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

/// Sets of records, which never change. They name events and no threads, so most cells share one. 0 is empty.
using SetNumber = std::uint32_t;

/// From now on, reads by that instruction do not race with atomics.
void note_cas_seed(AccessRecord read);

/// Says what comes before an access.
class HappensBefore {
 public:
  explicit HappensBefore(const VectorClock& clock, const BlockOrder* block = nullptr)
      : clock_(clock), block_(block) {}

  /// `is_shared` says that the memory is a block's, where other blocks' records mean nothing.
  [[nodiscard]] bool is_before(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    return is_known_before(earlier, now, is_shared) || look_up(earlier, now, is_shared);
  }
  /// Quick, and may say no wrongly.
  [[nodiscard]] bool is_known_before(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    if (earlier.segment == 0 || (earlier.segment == now.segment && earlier.thread == now.thread)) return true;
    return is_shared ? earlier.segment <= block_->shared_horizon()
                     : earlier.segment == known_[earlier.segment % known_.size()];
  }
  [[nodiscard]] bool races(AccessRecord earlier, AccessRecord now, bool is_shared) const;
  /// A blank record if there is none.
  AccessRecord race_in(SetNumber set, AccessRecord now);
  /// The set with `evicted`, and without what `now` stands for.
  SetNumber extend(SetNumber set, AccessRecord evicted, AccessRecord now);

 private:
  struct Extension {
    SetNumber from = 0;
    AccessRecord added;
    AccessKind by{};
    SetNumber to = 0;
  };

  [[nodiscard]] bool look_up(AccessRecord earlier, AccessRecord now, bool is_shared) const;

  const VectorClock& clock_;
  const BlockOrder* block_;
  mutable std::array<std::uint32_t, 16> known_{};  ///< Segments that come before all that the actor does.
  std::array<SetNumber, 8> last_clean_{};          ///< By touch.
  std::array<Extension, 16> extensions_{};
};

class Shadow {
 public:
  struct Verdict {
    AccessRecord conflict;
    std::size_t conflict_offset = 0;
    bool is_any_written = false;  ///< Before this access.

    [[nodiscard]] bool has_conflict() const noexcept { return conflict.segment != 0; }
  };

  Shadow(std::size_t bytes, AccessRecord initial, bool is_shared);

  Verdict access(std::size_t offset, std::size_t bytes, AccessRecord now, HappensBefore& order);
  /// The same for the usual plain access: to one cell, with nothing to look up or report. False leaves it to
  /// access().
  bool try_fast_path(std::size_t offset, std::size_t bytes, AccessRecord now, const HappensBefore& order);
  /// Some access that does not come before `now`.
  Verdict find_unordered(AccessRecord now, HappensBefore& order);

 private:
  static constexpr unsigned page_shift = 12;
  static constexpr std::size_t page_bytes = std::size_t{1} << page_shift;

  /// A plane that is null has nothing in it yet.
  struct Page {
    void lock() noexcept {
      while (is_locked.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() noexcept { is_locked.store(false, std::memory_order_release); }

    std::atomic<bool> is_locked = false;
    std::uint8_t cell_shift = page_shift;
    std::unique_ptr<AccessRecord[]> writes;
    std::array<std::unique_ptr<AccessRecord[]>, 2> others;
    std::unique_ptr<SetNumber[]> sets;
  };

  [[nodiscard]] std::size_t cells_in(const Page& page, unsigned cell_shift) const noexcept;
  template <class T>
  T& cell_of(const Page& page, std::unique_ptr<T[]>& plane, std::size_t cell, T blank = {}) const;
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
  if (bytes != std::size_t{1} << page.cell_shift || (offset & (bytes - 1)) != 0 || page.sets || !page.writes)
    return false;
  const std::size_t cell = offset % page_bytes >> page.cell_shift;
  const auto is_before = [&](AccessRecord earlier) {
    return order.is_known_before(earlier, now, is_shared_);
  };
  AccessRecord none;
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
  AccessRecord& slot = is_before(first) ? first : second;
  const bool are_both_ours = slot.segment == now.segment && first.segment == now.segment;
  if (&slot == &none || (!is_before(slot) && !are_both_ours)) return false;
  slot = now;
  return true;
}

}  // namespace polygpu::sim::check
