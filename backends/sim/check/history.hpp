// Who did what: the epochs that have begun, and the record that an access leaves in shadow memory.
#pragma once

#include <polygpu/sim/runtime_types.h>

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
  std::uint32_t first_segment = 0;
};

/// A stretch of an epoch: for a kernel, what one block does between two moments at which any of its threads
/// synchronize. Numbers grow with time, so within a block they are its clock.
struct Segment {
  std::uint32_t epoch;
  std::uint32_t block;
};

/// Code compares these by their order: plain, then atomic, then volatile.
enum class AccessKind : std::uint8_t {
  allocation,  ///< Races like a write, but initializes nothing.
  read,
  write,
  atomic_read,
  atomic_write,
  // In shared memory alone. Elsewhere volatile accesses count as atomic.
  volatile_read,
  volatile_write,
};

/// An access, in 64 bits. Segment 0 comes before everything, and so a record of zeros says that nothing has
/// happened.
struct AccessRecord {
  /// As `thread`: some thread of the epoch. It is the largest value of the field, and no block is that large.
  static constexpr unsigned whole_epoch = 2047;

  std::uint64_t segment : 32 = 0;
  std::uint64_t thread : 11 = 0;
  std::uint64_t site : site_bits = 0;
  std::uint64_t kind_code : 3 = 0;

  [[nodiscard]] AccessKind kind() const noexcept { return static_cast<AccessKind>(kind_code); }
  friend bool operator==(const AccessRecord&, const AccessRecord&) = default;
};

inline AccessRecord make_record(std::uint32_t segment, unsigned thread, Site site, AccessKind kind) {
  return {segment, thread, static_cast<std::uint32_t>(site), static_cast<std::uint8_t>(kind)};
}

/// Owns every epoch and segment of the process. Any thread adds to it, with no lock: see AppendOnlyTable.
struct History {
  // Capacities cost address space alone. That of the segments stays below what a record's 32 bits can count.
  static constexpr std::uint32_t max_epochs = 1U << 28;
  static constexpr std::uint32_t max_segments = 0xfff00000U;

  AppendOnlyTable<Epoch, max_epochs> epochs;
  AppendOnlyTable<Segment, max_segments> segments;

  [[nodiscard]] Epoch& epoch_of(AccessRecord record) const noexcept {
    return epochs[segments[record.segment].epoch];
  }
};

inline History& history() {
  static History& kept = *new History;
  return kept;
}

}  // namespace polygpu::sim::check
