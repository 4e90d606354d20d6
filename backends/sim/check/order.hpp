// Happens-before. Streams and host threads are timelines with vector clocks. A kernel is one tick of its
// stream, so what its threads release through fences and atomics, while it runs, is kept in a log for each
// address.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/check/history.hpp"

namespace polygpu::sim::check {

struct ReleaseLog;

/// A log as it was when somebody acquired it.
struct LogPrefix {
  const ReleaseLog* log;
  std::size_t length;
};

void add_prefix(std::vector<LogPrefix>& prefixes, LogPrefix added);
/// Whether the excerpts tell that the access has happened.
bool any_prefix_covers(const std::vector<LogPrefix>& prefixes, AccessRecord record);

/// What is known to have happened.
struct VectorClock {
  std::vector<std::uint32_t> ticks;  ///< By timeline.
  std::vector<LogPrefix> prefixes;

  [[nodiscard]] bool covers(std::uint32_t timeline, std::uint32_t tick) const noexcept {
    return timeline < ticks.size() && ticks[timeline] >= tick;
  }
  [[nodiscard]] bool covers(const Epoch& epoch) const noexcept { return covers(epoch.timeline, epoch.tick); }
  [[nodiscard]] bool covers(const VectorClock& other) const noexcept;
  /// Forgets the excerpts that the ticks have overtaken.
  void join(const VectorClock& other);
};

class Timeline {
 public:
  Timeline() = default;
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  /// Makes the event the next tick, and returns its number.
  std::uint32_t begin(Epoch epoch);

  VectorClock clock;

 private:
  static constexpr std::uint32_t unassigned = UINT32_MAX;
  std::uint32_t number_ = unassigned;
};

/// What one thread of a running kernel has released: the segments up to these times.
struct Release {
  Segment of;
  unsigned thread;
  unsigned warp_size;
  std::uint32_t thread_time, warp_time, block_time;
  std::uint32_t atomics_time;  ///< For the thread's own atomics, such as the one that releases.
};

// `object` is the address of an atomic, a lock or the like.
void release(const void* object, const VectorClock& clock);
void release(const void* object, const Release& own, const VectorClock& kernel_clock,
             const std::vector<LogPrefix>& acquired);
void acquire(const void* object, VectorClock& clock);
void acquire(const void* object, std::vector<LogPrefix>& acquired);

}  // namespace polygpu::sim::check
