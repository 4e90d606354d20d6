#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "runtime/device/operation.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

/// Owns a stream's host callbacks. A finished one is destroyed later, on a user's thread, because the
/// destructors of what it captured may call the vendor, which is forbidden on the thread that ran it.
///
/// Any thread may use it; mutex_ guards queued_ and first_exception_. The vendor's thread runs one
/// Callback, publishes the outcome through its `finished`, and leaves a note for destroy_finished().
class Callbacks {
 public:
  void add(const Call& call, backend::Stream stream, std::function<void()> function);

  /// Destroys the finished callbacks, and throws the first exception that one of them threw.
  void rethrow();
  /// For a stream's next user, who is not to see the exceptions of the last one. It destroys no callback.
  void forget_exceptions();

  /// Destroys finished callbacks of any stream. A callback that holds the last copy of its own stream would
  /// otherwise stay for ever, as nobody is left to wait for that stream. Call it with no lock held.
  static void destroy_finished();

  /// Whether any stream of the process has a callback still to run.
  static bool are_any_pending() noexcept;

 private:
  /// Says that a stream has a finished callback.
  struct Note {
    Callbacks* owner;
    std::thread::id added_by;
    std::chrono::steady_clock::time_point finished_at{};
  };
  /// The notes of all streams.
  struct Noticeboard {
    backend::PrivateMutex mutex;
    std::list<Note> notes;
    std::atomic<bool> is_empty = true;  ///< For a look without the lock.
  };
  static Noticeboard& noticeboard();

  struct Callback final : backend::HostCallback {
    Callback(Callbacks& owner, std::function<void()> given)
        : function(std::move(given)), note{{&owner, std::this_thread::get_id()}} {}
    void run(bool stream_is_healthy) noexcept override;

    std::function<void()> function;
    std::list<Note> note;  ///< Made beforehand, so that the vendor's thread need not allocate.
    std::exception_ptr exception;
    std::atomic<bool> finished = false;
  };

  /// Returns the finished callbacks, so that the caller destroys them after mutex_ has been released.
  std::list<Callback> take_finished();

  backend::PrivateMutex mutex_;
  std::list<Callback> queued_;
  std::exception_ptr first_exception_;
};

}  // namespace polygpu::detail
