// Who did what: the operations that have run, and the record that an access leaves.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <cstdint>

#include "sim/check/sites.hpp"
#include "sim/check/table.hpp"

namespace polygpu::sim::check {

/// A stream's operation, or what a host thread does between two of its releases.
struct Event {
  enum class Kind : std::uint8_t { host, callback, transfer, compute };

  Kind kind = Kind::host;
  const char* name = "the host";
  int device = 0;
  unsigned number = 0;  ///< Of the stream, where 0 is the default one, or of the host thread.
  Trace queued_at{};
  std::uint64_t issue = 0;  ///< Its place among all that the host has asked for.
  dim3 grid{0, 0, 0};       ///< For a kernel alone.
  dim3 block{0, 0, 0};

  // Its place in the happens-before order.
  std::uint32_t timeline = 0;
  std::uint32_t tick = 0;
  std::uint32_t first_segment = 0;
};

/// A stretch of an event: for a kernel, what one block does between two moments at which any of its threads
/// synchronize. Numbers grow with time, so within a block they are its clock.
struct Segment {
  std::uint32_t event;
  std::uint32_t block;
};

enum class Touch : std::uint8_t {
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
struct Record {
  static constexpr unsigned whole_event = 2047;

  std::uint64_t segment : 32 = 0;
  std::uint64_t thread : 11 = 0;
  std::uint64_t site : site_bits = 0;
  std::uint64_t touch_code : 3 = 0;

  [[nodiscard]] Touch touch() const noexcept { return static_cast<Touch>(touch_code); }
  friend bool operator==(const Record&, const Record&) = default;
};

inline Record make_record(std::uint32_t segment, unsigned thread, Site site, Touch touch) {
  return {segment, thread, static_cast<std::uint32_t>(site), static_cast<std::uint8_t>(touch)};
}

struct History {
  Table<Event, 1U << 28> events;
  Table<Segment, 0xfff00000U> segments;

  [[nodiscard]] Event& event_of(Record record) const noexcept {
    return events[segments[record.segment].event];
  }
};

inline History& history() {
  static History& kept = *new History;
  return kept;
}

}  // namespace polygpu::sim::check
