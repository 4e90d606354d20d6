#pragma once

#include <polygpu/stream.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/device/operation.hpp"
#include "runtime/stream/callbacks.hpp"
#include "seam/backend.hpp"

namespace polygpu::backend {
struct OpaqueBlas;
}  // namespace polygpu::backend

namespace polygpu::detail {

class Capture;

/// Names the work that a stream had queued at some moment. Unlike an event, it costs nothing to take.
enum class Stamp : std::uint64_t {};

/// A vendor stream, which lives as long as the process and serves one Stream after another.
class StreamState {
 public:
  StreamState(DeviceState& owner, backend::Stream vendor_stream, Priority level)
      : device(owner), handle(vendor_stream), priority(level) {}

  [[nodiscard]] Stamp stamp() const noexcept { return Stamp{epoch_.load(std::memory_order_relaxed)}; }
  /// Whether the stamped work is known to have finished, without asking the vendor.
  [[nodiscard]] bool is_known_past(Stamp stamp) const noexcept {
    return stamp <= passed_.load(std::memory_order_acquire);
  }
  /// Asks the vendor, and never blocks. A stream that is never idle gets an event for a later call to find.
  bool has_passed(const Operation& operation, Stamp stamp);

  /// Makes `other` wait for all that this stream has queued.
  void order_before(const Operation& operation, const StreamState& other);

  /// Goes on with another vendor stream, after all that the present one has queued.
  void continue_on(const Call& call, backend::Stream next);

  bool is_idle(const Call& call);
  void synchronize(const Call& call);

  [[nodiscard]] bool is_capturing() const noexcept { return is_capturing_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::shared_ptr<Capture> capture();
  void set_capture(std::shared_ptr<Capture> capture);
  /// Throws if the stream is capturing, before the vendor spoils the capture.
  void refuse_capture(const Operation& operation, const char* what) const;

  /// Gives up on what is queued here and on the companions. It may never finish.
  void abandon() noexcept;

  /// A stream on another device that does this stream's work there, so that no two streams share one.
  Stream companion(DeviceState& other);

  DeviceState& device;
  std::atomic<backend::Stream> handle;  ///< For a while, it may be one of the user's.
  const Priority priority;
  Callbacks callbacks;
  std::atomic<bool> is_abandoned = false;  ///< It is stuck on a dead link, and nothing may wait for it.

  backend::PrivateMutex blas_mutex;
  backend::OpaqueBlas* blas = nullptr;
  backend::Stream blas_stream = nullptr;

 private:
  /// Returns a stamp for all that is queued, and makes later stamps differ from it.
  Stamp close_epoch() noexcept { return Stamp{epoch_++}; }
  void record_fence(const Call& call);
  void note_passed(Stamp stamp) noexcept;

  std::atomic<std::uint64_t> epoch_ = 1;
  std::atomic<Stamp> passed_{};
  std::atomic<bool> is_capturing_ = false;

  backend::PrivateMutex mutex_;
  backend::Event fence_ = nullptr;
  Stamp fenced_{};
  std::shared_ptr<Capture> capture_;

  backend::PrivateMutex companions_mutex_;
  std::map<DeviceState*, Stream> companions_;
};

inline StreamState& state_of(const Stream& stream) noexcept { return *Access::state(stream); }

/// For a caller that is already reporting an earlier error.
void synchronize_quietly(const Stream& stream) noexcept;

}  // namespace polygpu::detail
