// Who did what: the operations that have run, and the record that an access leaves.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <cstdint>

#include "sim/check/sites.hpp"
#include "sim/check/table.hpp"

namespace polygpu::sim::check {

/// A stream's operation, or what a host thread does between two of its releases.
struct Epoch {
  enum class Kind : std::uint8_t { host, callback, transfer, compute };

  Kind kind = Kind::host;
  const char* name = "the host";
  int device = 0;
  unsigned number = 0;  ///< Of the stream, where 0 is the default one, or of the host thread.
  Trace queued_at{};
  std::uint64_t issue_order = 0;  ///< Its place among all that the host has asked for.
  dim3 grid{0, 0, 0};             ///< For a kernel alone.
  dim3 block{0, 0, 0};

  // Its place in the happens-before order.
  std::uint32_t timeline = 0;
  std::uint32_t tick = 0;
  std::uint32_t first_segment = 0;
};

/// A stretch of an event: for a kernel, what one block does between two moments at which any of its threads
/// synchronize. Numbers grow with time, so within a block they are its clock.
struct Segment {
  std::uint32_t epoch;
  std::uint32_t block;
};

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

/// Segment 0 comes before everything, and so a record of zeros says that nothing has happened.
struct AccessRecord {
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

struct History {
  AppendOnlyTable<Epoch, 1U << 28> epochs;
  AppendOnlyTable<Segment, 0xfff00000U> segments;

  [[nodiscard]] Epoch& epoch_of(AccessRecord record) const noexcept {
    return epochs[segments[record.segment].epoch];
  }
};

inline History& history() {
  static History& kept = *new History;
  return kept;
}

}  // namespace polygpu::sim::check
