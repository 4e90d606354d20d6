// Runs the streams' operations. Each stream has a host thread. Under `schedule=threads` those run freely;
// otherwise one operation is released at a time, so that an order can be provoked and repeated.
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

/// Every function wants the machine's lock held; those that take it may let go of it for a while.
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
  /// Like wait, but gives up on work that a hung link holds up for ever.
  void wait_unless_hung(Lock& lock, const Marker& marker);
  bool poll(Lock& lock, const Marker& marker);

  /// Gives all that is queued some seconds to finish.
  void finish_all(Lock& lock);
  /// Starts no more operations, and gives the running ones a moment to finish.
  void shut_down(Lock& lock);

  /// Whether the calling thread is running a kernel or a callback.
  static bool on_worker() noexcept;

 private:
  void run_worker(Stream& stream);
  void wait_until_runnable(Lock& lock, Stream& stream);
  void run_front(Lock& lock, Stream& stream);
  bool advance_toward(Lock& lock, const Marker& marker);
  bool advance_any(Lock& lock);
  void step_stream(Lock& lock, Stream& stream);

  std::mutex& mutex_;
  Schedule schedule_;
  std::mt19937_64 random_;
  std::vector<std::shared_ptr<Stream>> streams_;
  Clock::time_point last_activity_;
  unsigned streams_made_ = 0;
  int running_ = 0;
  bool stopped_ = false;
  std::condition_variable became_idle_;
};

}  // namespace polygpu::sim
