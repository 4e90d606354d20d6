// Runs the streams' operations. Each stream has a worker thread. Under `schedule=threads` the workers run
// freely. The other schedules are stepped: the host starts one operation at a time, so that an order can be
// provoked and repeated.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <random>
#include <vector>

#include "sim/machine/config.hpp"
#include "sim/machine/stream.hpp"

namespace polygpu::sim {

using Lock = std::unique_lock<std::mutex>;

/// Owns the streams, and starts a stream's worker at its first operation. Host threads and the workers share
/// it under Machine::mutex, which the caller of every member but on_worker() must hold. Members that are
/// given the lock may unlock it while they wait. A worker unlocks it while its operation runs.
class Engine {
 public:
  Engine(std::mutex& machine_mutex, const Config& config);

  std::shared_ptr<Stream> create_stream(Device& device, bool blocking, int priority);
  /// Queued work still runs.
  void destroy(Stream& stream);
  [[nodiscard]] const std::vector<std::shared_ptr<Stream>>& streams() const { return streams_; }

  /// Returns the end of the operation.
  Marker submit(Lock& lock, Stream& stream, Operation operation);
  void wait(Lock& lock, const Marker& marker);
  /// Like wait, but it stops waiting at the deadline. Under a stepped schedule it goes on while it can take
  /// steps.
  void wait_until(Lock& lock, const Marker& marker, Clock::time_point deadline);
  /// Like wait, but gives up on work that a hung link holds up for ever.
  void wait_unless_hung(Lock& lock, const Marker& marker);
  /// Whether the marker was reached on entry. If not, a stepped schedule takes one step.
  bool poll(Lock& lock, const Marker& marker);

  /// Waits, for a limited time, for all queued work that no hung link holds up.
  void finish_all(Lock& lock);
  /// Starts no more operations, and waits, for a limited time, for the running ones.
  void shut_down(Lock& lock);

  /// Whether the calling thread is running a kernel or a callback.
  static bool on_worker() noexcept;
  /// Says whether the calling worker waits for other streams. A stepped schedule then goes on with those.
  static void set_stalled(bool is_stalled);

 private:
  [[nodiscard]] std::size_t least_used_hardware_queue(const Device& device) const;

  // On the stream's worker.
  void run_worker(Stream& stream);
  void wait_until_runnable(Lock& lock, Stream& stream);
  [[nodiscard]] bool is_held_by_callback(const Stream& stream) const;
  void run_front(Lock& lock, Stream& stream);

  // On host threads, under a stepped schedule. The first two return whether they started an operation.
  bool advance_toward(Lock& lock, const Marker& marker);
  bool advance_any(Lock& lock);
  /// Lets the stream's front operation start, and waits a while for its end.
  void step_stream(Lock& lock, Stream& stream);

  std::mutex& mutex_;
  const Config& config_;
  Schedule schedule_;
  std::mt19937_64 random_;
  std::vector<std::shared_ptr<Stream>> streams_;
  Clock::time_point last_activity_;
  unsigned streams_made_ = 0;
  std::uint64_t operations_queued_ = 0;
  /// Under HIP, the stream whose callback has the runtime's one thread.
  const Stream* in_callback_ = nullptr;
  std::condition_variable callback_ended_;
  int running_ = 0;  ///< Operations that are running now.
  bool stopped_ = false;
  std::condition_variable became_idle_;
};

}  // namespace polygpu::sim
