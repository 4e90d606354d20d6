// Happens-before. Streams and host threads are timelines with vector clocks. A whole kernel is one tick of
// its stream, which is too coarse for what its threads release through fences and atomics while it runs. So
// beside a timeline's tick, a clock says how far each thread of the next tick has come.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/check/history.hpp"
#include "sim/check/persistent_map.hpp"

namespace polygpu::sim::check {

/// How far the threads of one block have come. A "time" is a segment's number. It never changes.
class BlockProgress {
 public:
  struct ThreadTime {
    std::uint32_t thread, time;
    friend bool operator==(const ThreadTime&, const ThreadTime&) = default;
  };

  BlockProgress() = default;
  /// All threads have come to `barrier_time`, and those of `further`, which is sorted by thread, further.
  BlockProgress(std::uint32_t barrier_time, std::vector<ThreadTime> further);

  [[nodiscard]] bool covers(AccessRecord access) const noexcept;
  [[nodiscard]] std::uint64_t hash() const noexcept { return hash_; }
  friend BlockProgress joined(const BlockProgress& ours, const BlockProgress& theirs);
  friend bool operator==(const BlockProgress&, const BlockProgress&) = default;

 private:
  std::uint32_t barrier_time_ = 0;
  std::uint32_t latest_time_ = 0;
  std::uint64_t hash_ = 0;
  std::shared_ptr<const std::vector<ThreadTime>> further_;  ///< Null if there are none.
};

/// How far a timeline has come: the whole of `tick`, and these parts of the kernel that is its next.
struct Progress {
  std::uint32_t tick = 0;
  PersistentMap<BlockProgress> blocks{};

  [[nodiscard]] std::uint64_t hash() const noexcept { return mix_into(blocks.hash(), tick); }
  friend Progress joined(const Progress& ours, const Progress& theirs);
  friend bool operator==(const Progress&, const Progress&) = default;
};

/// All that happens before some point. It is a value, which its owner guards, and a copy costs next to
/// nothing.
struct VectorClock {
  PersistentMap<Progress> timelines;

  [[nodiscard]] bool empty() const noexcept { return timelines.empty(); }
  [[nodiscard]] bool covers(const Epoch& epoch) const noexcept;
  [[nodiscard]] bool covers(AccessRecord access) const noexcept;
  [[nodiscard]] bool covers(const VectorClock& other) const {
    return joined(other.timelines, timelines) == timelines;
  }
  void join(const VectorClock& other) { timelines = joined(timelines, other.timelines); }
  /// Whether they are copies of one clock.
  friend bool operator==(const VectorClock&, const VectorClock&) = default;
};

/// A stream or a host thread: it owns a vector clock, and one place in all clocks. Only the stream's worker,
/// or that host thread, changes it. The helpers of a running kernel read it.
class Timeline {
 public:
  Timeline();
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  /// Makes the epoch the next tick, and returns its number in the history.
  std::uint32_t begin(Epoch epoch);

  VectorClock clock;
  VectorClock before_epoch;  ///< The clock just before the latest epoch began.

 private:
  std::uint32_t number_;
  std::uint32_t tick_ = 0;
};

}  // namespace polygpu::sim::check
