// Notices that the whole machine stands still: each running block only spins, and no other work runs that
// could release one. The state is the process's, and atomic.
#pragma once

#include <chrono>
#include <cstdint>

namespace polygpu::sim {

/// For its lifetime the calling thread does a device's work, which may be what a spinning block waits for.
class Working {
 public:
  Working() noexcept;
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;
  ~Working();
};

/// Within a Working: for its lifetime the calling thread only waits for other work.
class Idling {
 public:
  Idling() noexcept;
  Idling(const Idling&) = delete;
  Idling& operator=(const Idling&) = delete;
  ~Idling();
};

/// For its lifetime a host thread waits for a device, and so will not release a spinning block.
class HostWaiting {
 public:
  HostWaiting() noexcept;
  HostWaiting(const HostWaiting&) = delete;
  HostWaiting& operator=(const HostWaiting&) = delete;
  ~HostWaiting();
};

/// Made for a block whose threads all spin or wait, and destroyed when one of them gets anywhere.
class StuckBlock {
 public:
  using Seconds = std::chrono::duration<double>;

  /// How long the machine has stood still, as far as this block has seen.
  struct Standstill {
    Seconds in_all;
    Seconds with_host_waiting;
  };

  StuckBlock() noexcept;

  /// Call it each time that the block is found to be still stuck.
  Standstill look() noexcept;

  /// Condemns all the blocks that are stuck now. The end of one must not pass for the progress of the others.
  static void declare_deadlock() noexcept;
  [[nodiscard]] bool is_in_deadlock() const noexcept;

 private:
  using Time = std::chrono::steady_clock::time_point;

  Idling idling_;
  std::uint64_t deadlocks_before_;
  std::uint64_t starts_seen_ = 0;
  unsigned looks_ = 0;  ///< Since still_since_.
  Time still_since_;
  Time host_waiting_since_;
};

}  // namespace polygpu::sim
