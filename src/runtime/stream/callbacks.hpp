#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/device/operation.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

/// A stream's host callbacks. A finished one is destroyed later, on a caller's thread, because what it
/// captured may call the vendor as it goes.
class Callbacks {
 public:
  void add(const Call& call, backend::Stream stream, std::function<void()> function);

  /// Destroys the finished callbacks, and takes the first exception that one of them threw.
  [[nodiscard]] std::exception_ptr collect();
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

  std::list<Callback> take_finished();

  backend::PrivateMutex mutex_;
  std::list<Callback> queued_;
  std::exception_ptr first_exception_;
};

}  // namespace polygpu::detail
