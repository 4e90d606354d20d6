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

/// A position in a stream: it stands for the work that was queued when it was taken. Unlike an event, taking
/// one is a single load. It is the stream's epoch number, which goes up each time the host asks how far the
/// stream is.
enum class Stamp : std::uint64_t {};

/// What a Stream points to: a vendor stream, with its callbacks, its BLAS handle and how far it is known to
/// have got. Its DeviceState owns it for the life of the process, and leases it to one Stream after another.
///
/// Any thread may use it. mutex_ guards fence_, fenced_ and capture_; companions_mutex_ guards companions_;
/// and blas_mutex guards blas and blas_stream. `callbacks` has its own lock, and the rest is atomic or
/// constant.
class StreamState {
 public:
  StreamState(DeviceState& owner, backend::Stream vendor_stream, Priority level)
      : device(owner), handle(vendor_stream), priority(level) {}

  [[nodiscard]] Stamp stamp() const noexcept { return Stamp{epoch_.load(std::memory_order_relaxed)}; }
  /// Whether the stamped work is known to have finished, without asking the vendor.
  [[nodiscard]] bool is_known_past(Stamp stamp) const noexcept {
    return stamp <= passed_.load(std::memory_order_acquire);
  }
  /// Whether the stamped work has finished. It may ask the vendor, but never blocks. If the stream is busy it
  /// records the fence, so that a later call sees progress even on a stream that is never idle.
  bool has_passed(const Operation& operation, Stamp stamp);

  /// Makes `other` wait for all that this stream has queued.
  void order_before(const Operation& operation, const StreamState& other);

  /// Replaces the vendor stream by `next`, which is made to wait for all that the present one has queued.
  void continue_on(const Call& call, backend::Stream next);

  bool is_idle(const Call& call);
  void synchronize(const Call& call);

  [[nodiscard]] bool is_capturing() const noexcept { return is_capturing_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::shared_ptr<Capture> capture();
  void set_capture(std::shared_ptr<Capture> capture);
  /// Throws if the stream is being captured. Call it before anything that the vendor forbids under capture,
  /// since the vendor's own refusal would spoil the capture.
  void refuse_capture(const Operation& operation, const char* what) const;

  /// Marks this stream and its companions as stuck, so that the library no longer waits for them.
  void abandon() noexcept;

  /// This stream's companion on another device: the stream that does its work there, such as half of a staged
  /// copy. Each stream has its own, made at first use, so that unrelated streams never wait for each other.
  Stream companion(DeviceState& other);

  DeviceState& device;
  std::atomic<backend::Stream> handle;  ///< The user's own stream, while it is borrowed or adopted.
  const Priority priority;
  Callbacks callbacks;
  std::atomic<bool> is_abandoned = false;  ///< It is stuck on a dead link, and nothing may wait for it.

  backend::PrivateMutex blas_mutex;
  backend::OpaqueBlas* blas = nullptr;
  backend::Stream blas_stream = nullptr;  ///< The vendor stream that `blas` is set to.

 private:
  /// Returns a stamp for all that is queued, and makes later stamps differ from it.
  Stamp close_epoch() noexcept { return Stamp{epoch_++}; }
  void record_fence(const Call& call);
  void note_passed(Stamp stamp) noexcept;

  std::atomic<std::uint64_t> epoch_ = 1;
  std::atomic<Stamp> passed_{};  ///< The latest stamp whose work is known to have finished.
  std::atomic<bool> is_capturing_ = false;

  backend::PrivateMutex mutex_;
  backend::Event fence_ = nullptr;  ///< One event, made at first use and recorded again and again.
  Stamp fenced_{};                  ///< The work before the fence's latest record.
  std::shared_ptr<Capture> capture_;

  backend::PrivateMutex companions_mutex_;
  std::map<DeviceState*, Stream> companions_;
};

inline StreamState& state_of(const Stream& stream) noexcept { return *Access::state(stream); }

/// Waits for the stream and ignores any error, for a caller that is already reporting an earlier one.
void synchronize_quietly(const Stream& stream) noexcept;

}  // namespace polygpu::detail
