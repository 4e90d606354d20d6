// Shadow memory: what has been done to each byte of an allocation, as far as a later access could race with
// it.
//
// A cell has the last plain write, two later accesses of other kinds (reads and atomics), and lists for any
// more of those that matter. A page's cells are as large as its accesses allow: a whole page after a copy,
// and four bytes among floats.
//
// An atomic write that releases something is a "signal". It comes after its own fence, so no clock covers it.
// Yet whoever has seen it may go on to reset the word. So a cell also keeps its latest signal, and the
// "witnesses": the atomic accesses since. What happens after a witness happens after the signal.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "sim/check/happens_before.hpp"
#include "sim/check/spin_lock.hpp"

namespace polygpu::sim::check {

/// Owns the cells of one region. Every thread that touches the region uses it. Each page's lock guards that
/// page's cells, and a thread holds one at a time; the rest never changes, or is for one thread's shared
/// memory.
class Shadow {
 public:
  /// An earlier access that races with a new one, or a blank record.
  struct Conflict {
    AccessRecord record;
    std::size_t offset = 0;

    explicit operator bool() const noexcept { return record.segment != 0; }
  };

  struct Verdict {
    Conflict race;
    /// Those between a plain read and an atomic write, which are no races if the read is a guess
    /// (guesses.hpp).
    std::array<Conflict, 3> unless_guessed;

    // What the bytes held before this access.
    bool is_any_written = false;
    bool is_any_unwritten = false;
    bool is_any_unwritten_copy = false;

    void add(Conflict conflict, AccessRecord now);
  };

  struct Bytes {
    std::size_t offset, count;
  };

  Shadow(std::size_t bytes, AccessRecord initial, bool is_shared);

  /// Compares the access with those before it, and records it.
  Verdict access(std::size_t offset, std::size_t bytes, AccessRecord now, HappensBefore& order,
                 bool is_signal = false);
  /// The same for a kernel's usual plain access: to one cell, with nothing to look up or report. False leaves
  /// it to access().
  bool try_fast_path(std::size_t offset, std::size_t bytes, AccessRecord now, const HappensBefore& order);
  /// Some access that does not come before `now`.
  Conflict find_unordered(AccessRecord now, HappensBefore& order);

  /// Whether an atomic has written the byte since it was last written plainly.
  bool has_atomic_write(std::size_t offset);
  /// The stretches of these bytes that are uninitialized.
  std::vector<Bytes> unwritten_parts(Bytes bytes, const HappensBefore& order);

  // For shared memory.
  /// It has just been given a volatile store of an uninitialized value.
  void mark_unwritten(Bytes bytes);
  /// Whether the running block has written any of it.
  [[nodiscard]] bool is_partly_written() const noexcept { return is_partly_written_; }
  void note_unseen_write() noexcept {
    if (is_shared_) is_partly_written_ = true;
  }
  void begin_block() noexcept { is_partly_written_ = false; }

 private:
  // A page of shadow memory covers 4 KiB, whatever the system's page size.
  static constexpr unsigned page_shift = 12;
  static constexpr std::size_t page_bytes = std::size_t{1} << page_shift;

  /// Each part of a page's cells is an array of its own. One that is null has nothing in it yet.
  template <class Part>
  using Plane = std::unique_ptr<Part[]>;

  /// The planes that most pages never need.
  struct Overflow {
    Plane<AccessList> reads, atomic_reads, atomic_writes, witnesses;
    Plane<AccessRecord> signals;

    Plane<AccessList>& lists_for(AccessKind kind);
    /// Whether the cell has anything here that could race with a plain access of that kind.
    [[nodiscard]] bool matters_to(AccessKind kind, std::size_t cell) const noexcept;
  };

  struct Page : SpinLock {
    std::uint8_t cell_shift = page_shift;  ///< A cell covers two to this power bytes.
    Plane<AccessRecord> writes;
    std::array<Plane<AccessRecord>, 2> others;
    std::unique_ptr<Overflow> overflow;

    /// All but `writes`.
    template <class Visit>
    void for_each_later_plane(Visit visit);
  };

  [[nodiscard]] bool is_written(AccessRecord last_write, const HappensBefore& order) const noexcept {
    return last_write.kind() == AccessKind::write &&
           (!is_shared_ || last_write.segment >= order.block().start_time());
  }
  [[nodiscard]] std::size_t offset_of(const Page& page, std::size_t cell) const noexcept;
  [[nodiscard]] std::size_t cells_in(const Page& page, unsigned cell_shift) const noexcept;
  template <class Part>
  Part& cell_of(const Page& page, Plane<Part>& plane, std::size_t cell, const Part& blank = {}) const;
  /// Splits the page's cells into smaller ones.
  void refine(Page& page, unsigned cell_shift) const;
  /// True if a plain read has met an atomic write that is not ordered before it.
  bool examine(const Page& page, std::size_t cell, AccessRecord now, const HappensBefore& order,
               Verdict& verdict) const;
  void note_write(Page& page, std::size_t cell, AccessRecord now) const;
  void note_atomic(Page& page, std::size_t cell, AccessRecord now, HappensBefore& order,
                   bool is_signal) const;
  void note_other(Page& page, std::size_t cell, AccessRecord now, HappensBefore& order) const;

  std::size_t bytes_;
  AccessRecord initial_;
  bool is_shared_;
  bool is_partly_written_ = false;
  std::vector<Page> pages_;
};

inline bool Shadow::Overflow::matters_to(AccessKind kind, std::size_t cell) const noexcept {
  const auto has_any = [&](const Plane<AccessList>& lists) { return lists && lists[cell]; };
  if (has_any(atomic_writes) || (signals && signals[cell].segment != 0)) return true;
  return kind != AccessKind::read && (has_any(reads) || has_any(atomic_reads));
}

inline bool Shadow::try_fast_path(std::size_t offset, std::size_t bytes, AccessRecord now,
                                  const HappensBefore& order) {
  Page& page = pages_[offset / page_bytes];
  const std::scoped_lock lock(page);
  const bool is_one_cell = bytes == std::size_t{1} << page.cell_shift && (offset & (bytes - 1)) == 0;
  if (!is_one_cell || !page.writes) return false;
  const std::size_t cell = offset % page_bytes >> page.cell_shift;
  if (page.overflow && page.overflow->matters_to(now.kind(), cell)) return false;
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
    if (is_shared_) is_partly_written_ = true;
    return true;
  }
  const auto is_plain_read = [](AccessRecord other) {
    return other.segment == 0 || other.kind() == AccessKind::read;
  };
  if (!is_written(page.writes[cell], order) || !is_plain_read(first) || !is_plain_read(second)) return false;
  for (AccessRecord* slot : {&first, &second}) {
    if (slot == &none) return false;
    if (is_before(*slot)) {
      *slot = now;
      return true;
    }
    if (order.is_known_to_stand_for(*slot, now)) return true;
  }
  return false;
}

}  // namespace polygpu::sim::check
