// Happens-before. Streams and host threads are timelines with vector clocks. A whole kernel is one tick of
// its stream, which is too coarse for what its threads release through fences and atomics while it runs. So
// each lock or atomic has a log of its releases, and acquiring it takes the log's prefix up to then.
//
// One mutex, in order.cpp, guards all logs. The functions here take it themselves.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/check/history.hpp"

namespace polygpu::sim::check {

struct ReleaseLog;

/// The first `length` entries of a log: those that it had when somebody acquired its object.
struct LogPrefix {
  const ReleaseLog* log;
  std::size_t length;
};

/// Keeps `prefixes` sorted by log, with the longest prefix of each.
void add_prefix(std::vector<LogPrefix>& prefixes, LogPrefix added);
/// Whether the access happens before a release in one of the prefixes.
bool any_prefix_covers(const std::vector<LogPrefix>& prefixes, AccessRecord record);

/// All that happens before some point: the latest tick of each timeline, and parts of kernels that were still
/// running. It is a value, which its owner guards.
struct VectorClock {
  std::vector<std::uint32_t> ticks;  ///< By timeline.
  std::vector<LogPrefix> prefixes;

  [[nodiscard]] bool covers(std::uint32_t timeline, std::uint32_t tick) const noexcept {
    return timeline < ticks.size() && ticks[timeline] >= tick;
  }
  [[nodiscard]] bool covers(const Epoch& epoch) const noexcept { return covers(epoch.timeline, epoch.tick); }
  [[nodiscard]] bool covers(const VectorClock& other) const noexcept;
  /// Takes the later tick of each timeline, and drops the prefixes that the ticks then cover.
  void join(const VectorClock& other);
};

/// A stream or a host thread: it owns a vector clock, and one place in all clocks. Only the stream's worker,
/// or that host thread, changes it. The helpers of a running kernel read it.
class Timeline {
 public:
  Timeline() = default;
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  /// Makes the epoch the next tick, and returns its number in the history.
  std::uint32_t begin(Epoch epoch);

  VectorClock clock;

 private:
  static constexpr std::uint32_t unassigned = UINT32_MAX;
  std::uint32_t number_ = unassigned;
};

/// What one thread of a running kernel has released: the segments up to these times.
struct Release {
  Segment of;  ///< Its kernel and block.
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
