// Who did what: the epochs that have begun, and the record that an access leaves in shadow memory.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <polygpu/sim/scope.hpp>

#include <atomic>
#include <cstdint>

#include "sim/check/sites.hpp"
#include "sim/check/table.hpp"

namespace polygpu::sim::check {

/// One tick of a timeline: a stream's operation, or what a host thread does between two of its releases.
struct Epoch {
  enum class Kind : std::uint8_t { host, callback, transfer, compute };

  Kind kind = Kind::host;
  const char* name = "the host";
  int device = 0;
  unsigned number = 0;  ///< Of the stream, where 0 is the default one, or of the host thread.
  Trace queued_at{};
  std::uint64_t issue_order = 0;  ///< See next_issue_order().
  dim3 grid{0, 0, 0};             ///< For a kernel alone.
  dim3 block{0, 0, 0};

  // Its place in the happens-before order.
  std::uint32_t timeline = 0;
  std::uint32_t tick = 0;
  std::uint32_t first_segment = 0;  ///< It stands for the whole epoch.

  [[nodiscard]] bool is_on_host() const noexcept { return kind <= Kind::callback; }
};

/// A stretch of an epoch: for a kernel, what one block does between two moments at which any of its threads
/// synchronize. Numbers grow with time, so within a block they are its clock.
struct Segment {
  static constexpr std::uint32_t no_block = UINT32_MAX;

  std::uint32_t epoch;
  std::uint32_t block = no_block;
};

enum class AccessKind : std::uint8_t {
  allocation,      ///< Races like a write, but initializes nothing.
  unwritten_copy,  ///< The same: a write of what was read from uninitialized memory.
  write,
  read,
  atomic_read,
  atomic_write,
  // In shared memory alone. Elsewhere volatile accesses count as atomic.
  volatile_read,
  volatile_write,
};

constexpr bool is_plain(AccessKind kind) { return kind <= AccessKind::read; }
constexpr bool is_plain_write(AccessKind kind) { return kind <= AccessKind::write; }
constexpr bool is_volatile(AccessKind kind) { return kind >= AccessKind::volatile_read; }
constexpr bool is_read(AccessKind kind) {
  return kind == AccessKind::read || kind == AccessKind::atomic_read || kind == AccessKind::volatile_read;
}

inline constexpr int segment_bits = 31;

/// An access, in 64 bits. Segment 0 comes before everything, and so a record of zeros says that nothing has
/// happened.
struct AccessRecord {
  std::uint64_t segment : segment_bits = 0;
  std::uint64_t thread : 10 = 0;
  std::uint64_t site : site_bits = 0;
  std::uint64_t kind_code : 3 = 0;
  std::uint64_t scope_code : 2 = 0;  ///< For an atomic.

  [[nodiscard]] AccessKind kind() const noexcept { return static_cast<AccessKind>(kind_code); }
  [[nodiscard]] AtomicScope scope() const noexcept { return static_cast<AtomicScope>(scope_code); }
  [[nodiscard]] bool is_like(AccessRecord other) const noexcept {
    return kind_code == other.kind_code && scope_code == other.scope_code;
  }
  [[nodiscard]] AccessRecord as(AccessKind other, AtomicScope its_scope = {}) const noexcept {
    return {segment, thread, site, static_cast<std::uint8_t>(other), static_cast<std::uint8_t>(its_scope)};
  }
  friend bool operator==(const AccessRecord&, const AccessRecord&) = default;
};

inline AccessRecord make_record(std::uint32_t segment, unsigned thread, Site site, AccessKind kind) {
  return {segment, thread, static_cast<std::uint32_t>(site), static_cast<std::uint8_t>(kind)};
}

/// Owns every epoch and segment of the process. Any thread adds to it, with no lock: see AppendOnlyTable.
class History {
 public:
  // Capacities cost address space alone.
  static constexpr std::uint32_t max_epochs = 1U << 28;
  static constexpr std::uint32_t max_segments = 1U << segment_bits;

  AppendOnlyTable<Epoch, max_epochs> epochs;
  AppendOnlyTable<Segment, max_segments> segments;

  [[nodiscard]] Epoch& epoch_of(AccessRecord record) const noexcept {
    return epochs[segments[record.segment].epoch];
  }

  /// A segment is sealed if its block has ended without releasing it. Then only the end of its kernel can
  /// order it before anything.
  [[nodiscard]] bool is_sealed(std::uint32_t segment) const noexcept {
    return std::atomic_ref(sealed_[segment]).load(std::memory_order_relaxed);
  }
  void seal(std::uint32_t segment) noexcept {
    std::atomic_ref(sealed_[segment]).store(true, std::memory_order_relaxed);
  }

  /// The narrowest scope that holds the threads that made the two accesses.
  [[nodiscard]] AtomicScope distance(AccessRecord one, AccessRecord other) const noexcept {
    const Segment& ours = segments[one.segment];
    const Segment& theirs = segments[other.segment];
    if (ours.epoch == theirs.epoch && ours.block == theirs.block && ours.block != Segment::no_block)
      return AtomicScope::block;
    const Epoch& our_epoch = epochs[ours.epoch];
    const Epoch& their_epoch = epochs[theirs.epoch];
    if (our_epoch.is_on_host() || their_epoch.is_on_host()) return AtomicScope::system;
    return our_epoch.device == their_epoch.device ? AtomicScope::device : AtomicScope::system;
  }

 private:
  bool* sealed_ = reinterpret_cast<bool*>(reserve_address_space(max_segments));
};

inline History& history() {
  static History& kept = *new History;
  return kept;
}

}  // namespace polygpu::sim::check
