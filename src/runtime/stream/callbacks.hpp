#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/device/operation.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

/// Owns a stream's host callbacks. A finished one is destroyed later, on a user's thread, because the
/// destructors of what it captured may call the vendor, which is forbidden on the thread that ran it.
///
/// Any thread may use it; mutex_ guards queued_ and first_exception_. The vendor's thread takes no lock: it
/// runs one Callback, and publishes the outcome through that callback's `finished`.
class Callbacks {
 public:
  void add(const Call& call, backend::Stream stream, std::function<void()> function);

  /// Destroys the finished callbacks, and takes the first exception that one of them threw.
  [[nodiscard]] std::exception_ptr collect();
  /// Like collect(), but throws the exception, if there is one.
  void rethrow();

  /// Whether any stream of the process has a callback still to run.
  static bool are_any_pending() noexcept;

 private:
  struct Callback final : backend::HostCallback {
    explicit Callback(std::function<void()> given) : function(std::move(given)) {}
    void run(bool stream_is_healthy) noexcept override;

    std::function<void()> function;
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
