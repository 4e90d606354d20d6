// The simulator's queues of work.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "seam/observation.hpp"
#include "sim/check/sites.hpp"

namespace polygpu::sim {

using Error = polygpuSimError_t;
using Clock = std::chrono::steady_clock;

using backend::is_checking;

// These are null unless the checker is on.
namespace check {
struct VectorClock;
struct PendingFree;
struct Region;
class Timeline;
}  // namespace check

struct Device;
struct Stream;

/// A point in a stream: reached once its first `position` operations have finished.
struct Marker {
  std::shared_ptr<Stream> stream;
  std::uint64_t position = 0;
  std::shared_ptr<const check::VectorClock> clock{};  ///< What has happened by then, once it is reached.

  [[nodiscard]] bool is_reached() const;
};

/// Something that a stream does. It runs without the machine's lock; an error loses the device.
struct Work {
  enum class Kind : std::uint8_t {
    ordering,  ///< Events and the simulator's own housekeeping, which `lose=` does not count.
    transfer,
    compute,   ///< Slowed by `speed=`.
    callback,  ///< Runs even on a lost device.
    hang,
  };
  Kind kind = Kind::ordering;
  std::function<Error()> run;
  const char* name = "";
  check::Trace queued_at{};
};

struct Operation {
  Work work;
  std::vector<Marker> after;

  /// What the host knew when it queued this; afterwards, what the stream knew at its end.
  std::shared_ptr<check::VectorClock> clock{};
  std::uint64_t issue_order = 0;
  std::uint64_t peers = 0;
  std::vector<std::shared_ptr<check::PendingFree>> frees{};
};

using NodeSet = std::set<std::size_t>;

struct GraphNode {
  Work work;
  NodeSet after;
  Device* device;
};

/// In the order of their capture, so each comes after those that it depends on.
using GraphNodes = std::vector<GraphNode>;

struct Executable {
  GraphNodes nodes;
  std::vector<std::shared_ptr<Stream>> streams;  ///< For each node.
  Marker last_launch;
};

struct Capture {
  Stream* origin = nullptr;
  polygpuSimStreamCaptureMode mode{};
  std::thread::id thread;
  GraphNodes nodes{};
  bool invalidated = false;
  bool ended = false;
};

struct Stream : std::enable_shared_from_this<Stream> {
  Stream(Device& owner, bool is_blocking, int given_priority)
      : device(owner), blocking(is_blocking), priority(given_priority) {}

  Device& device;
  bool blocking;  ///< Whether it keeps the legacy default stream's rules.
  int priority;
  unsigned number = 0;  ///< For reports. The legacy default stream is 0.

  std::deque<Operation> queue;  ///< The front one may be running.
  std::uint64_t finished = 0;
  bool may_start = false;  ///< The schedule has let the front operation start.
  bool hung = false;
  bool has_worker = false;
  bool destroyed = false;
  std::condition_variable work_arrived;
  std::condition_variable progressed;

  std::shared_ptr<Capture> capture;
  NodeSet capture_tail;

  std::shared_ptr<check::Timeline> timeline;
  std::shared_ptr<const check::VectorClock> clock_at_tail;

  [[nodiscard]] Marker tail() { return {shared_from_this(), finished + queue.size(), clock_at_tail}; }
};

inline bool Marker::is_reached() const { return !stream || stream->finished >= position; }

struct Event {
  Device* device = nullptr;
  bool timed = false;
  Marker marker;
  std::shared_ptr<Clock::time_point> time;  ///< Each record has its own, which it fills when it is reached.

  std::shared_ptr<Capture> capture;
  NodeSet captured;
};

}  // namespace polygpu::sim
