// The simulator's streams, events and captures. Machine::mutex guards every object of the types here, which
// host threads and the streams' workers share.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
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

// Pointers to these are null unless the checker is on.
namespace check {
struct VectorClock;
struct PendingFree;
struct Region;
class Timeline;
}  // namespace check

struct Device;
struct Graph;
struct Stream;

/// A point in a stream: reached once its first `position` operations have finished.
struct Marker {
  std::shared_ptr<Stream> stream;
  std::uint64_t position = 0;
  std::shared_ptr<const check::VectorClock> clock{};  ///< Filled in when the marker is reached.

  [[nodiscard]] bool is_reached() const;
};

/// Something that a stream does. It runs without the machine's lock; an error loses the device.
struct Work {
  enum class Kind : std::uint8_t {
    ordering,  ///< Events and the simulator's own housekeeping, which `lose=` does not count.
    transfer,
    compute,   ///< Slowed by `speed=`.
    callback,  ///< Runs even on a lost device.
    hang,      ///< Never finishes, like a transfer over a hung link.
  };
  Kind kind = Kind::ordering;
  std::function<Error()> run;
  const char* name = "";
  check::Trace queued_at{};
  bool is_ping =
      false;  ///< A few bytes between devices. A waiting host sends those, so they show no progress.
  double transfer_speed = 1;  ///< Below 1 if the memory or the link that a transfer uses is slow.
};

/// Work in a stream's queue.
struct Operation {
  Work work;
  std::vector<Marker> after;  ///< What it waits for, besides the operations before it in its stream.
  std::uint64_t number = 0;   ///< Those that were queued later, on any stream, have higher ones.

  // The rest is for the checker.
  /// The host thread's clock when it queued this; once this has run, the stream's clock at its end.
  std::shared_ptr<check::VectorClock> clock{};
  std::uint64_t issue_order = 0;  ///< See check::next_issue_order().
  std::uint64_t peers = 0;        ///< The devices whose memory it may reach, as bits by ordinal.
  std::vector<std::shared_ptr<check::PendingFree>> frees{};  ///< Those that wait for it.
};

/// Each node is there once.
using NodeList = std::vector<polygpuSimGraphNode_t>;

/// In a NodeList, it stands for the nodes of an earlier capture, which ROCm 6 can leave in an event.
inline constexpr polygpuSimGraphNode* stale_nodes = nullptr;

/// A graph that is being recorded, shared by the streams that have joined the capture.
struct Capture {
  /// One that has `failed` has been told to end, but under HIP still holds its streams.
  enum class State : std::uint8_t { open, failed, ended };

  Stream* origin = nullptr;
  polygpuSimStreamCaptureMode mode{};
  std::thread::id thread;
  std::uint64_t id = 0;
  Graph* graph = nullptr;  ///< Null once it has ended.
  NodeList nodes{};        ///< Those that its streams have added.
  NodeList let_go{};  ///< Those that the program has taken from a stream's tail, and that need not be joined.
  State state = State::open;
  std::set<const Stream*> spoiled{};  ///< The streams on which a call was refused.

  // As HIP keeps them: each wait, as the stream that was waited for and the waiter; and each stream's latest.
  std::set<std::pair<const Stream*, const Stream*>> waits{};
  std::map<const Stream*, const Stream*> last_awaited{};
};

/// A queue of operations. Host threads add at the back; the stream's worker runs and removes the front.
struct Stream : std::enable_shared_from_this<Stream> {
  Stream(Device& owner, bool is_blocking, int given_priority)
      : device(owner), blocking(is_blocking), priority(given_priority) {}

  Device& device;
  bool blocking;  ///< Whether it keeps the legacy default stream's rules.
  int priority;
  // Hints, which change nothing but can be read back.
  polygpuSimAccessPolicyWindow window{};
  polygpuSimSynchronizationPolicy waiting_policy = polygpuSimSyncPolicyAuto;

  unsigned number = 0;             ///< For reports. The legacy default stream is 0.
  std::size_t hardware_queue = 0;  ///< Which of its device's it shares with other streams, under HIP.

  std::deque<Operation> queue;  ///< The front one may be running.
  std::uint64_t finished = 0;   ///< How many operations have left the queue.
  bool may_start = false;       ///< The schedule has let the front operation start.
  bool is_stalled = false;      ///< The front operation runs, but waits for one of another stream.
  bool hung = false;
  bool has_worker = false;
  bool destroyed = false;
  std::condition_variable work_arrived;  ///< Wakes the worker.
  std::condition_variable progressed;    ///< Wakes those who wait for a marker in this stream.

  std::shared_ptr<Capture> capture;
  NodeList capture_tail;  ///< The nodes that the next captured work depends on.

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

  // If the last record was captured: that capture, the stream, and the nodes that the event stands for.
  std::shared_ptr<Capture> capture;
  const Stream* captured_on = nullptr;
  NodeList captured;
};

}  // namespace polygpu::sim
