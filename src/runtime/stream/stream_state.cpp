#include "runtime/stream/stream_state.hpp"

#include "runtime/device/device_state.hpp"

namespace polygpu::detail {

void StreamState::note_passed(Stamp stamp) noexcept {
  // An atomic maximum: a failed exchange reloads `known`.
  Stamp known = passed_;
  while (known < stamp && !passed_.compare_exchange_weak(known, stamp)) {
  }
}

bool StreamState::has_passed(const Operation& operation, Stamp stamp) {
  // A lost device runs nothing any more, so its work counts as finished.
  if (is_known_past(stamp) || device.gpu.loss() != nullptr) return true;
  const Call call(operation.on(device));
  const std::scoped_lock lock(mutex_);
  if (is_capturing()) return false;

  const bool is_fence_pending = !is_known_past(fenced_);
  if (is_fence_pending && call.is_done(backend::query(fence_))) note_passed(fenced_);
  if (is_known_past(stamp) || is_idle(call)) return true;
  // A pending fence is left where it is. If each call moved it on, a busy stream would never reach it.
  if (is_known_past(fenced_)) record_fence(call);
  return false;
}

void StreamState::order_before(const Operation& operation, const StreamState& other) {
  const Call call(operation.on(device));
  const std::scoped_lock lock(mutex_);
  refuse_capture(call, "using a buffer of that stream on another");
  record_fence(call);
  Call(operation.on(other.device)).check(backend::wait(other.handle, fence_));
}

void StreamState::continue_on(const Call& call, backend::Stream next) {
  const std::scoped_lock lock(mutex_);
  record_fence(call);
  call.check(backend::wait(next, fence_));
  handle = next;
}

void StreamState::record_fence(const Call& call) {
  if (fence_ == nullptr) call.check(backend::create_event(false, fence_));
  const Stamp queued = close_epoch();
  call.check(backend::record(fence_, handle));
  fenced_ = queued;
}

bool StreamState::is_idle(const Call& call) {
  refuse_capture(call, "querying");
  const Stamp queued = close_epoch();
  if (!call.is_done(backend::query(handle))) return false;
  note_passed(queued);
  return true;
}

void StreamState::synchronize(const Call& call) {
  refuse_capture(call, "waiting on the host");
  const Stamp queued = close_epoch();
  call.check(backend::synchronize(handle));
  note_passed(queued);
}

std::shared_ptr<Capture> StreamState::capture() {
  if (!is_capturing()) return nullptr;
  const std::scoped_lock lock(mutex_);
  return capture_;
}

void StreamState::set_capture(std::shared_ptr<Capture> capture) {
  const std::scoped_lock lock(mutex_);
  is_capturing_ = capture != nullptr;
  capture_ = std::move(capture);
}

void StreamState::refuse_capture(const Operation& operation, const char* what) const {
  if (is_capturing())
    operation.fail(ErrorKind::bad_state,
                   text::concat(what, " is not possible while the stream is captured into a graph"));
}

Stream StreamState::companion(DeviceState& other) {
  const std::scoped_lock lock(companions_mutex_);
  return companions_.try_emplace(&other, other.handle(), priority).first->second;
}

void StreamState::abandon() noexcept {
  if (is_abandoned.exchange(true)) return;
  const std::scoped_lock lock(companions_mutex_);
  for (const auto& [other, stream] : companions_) state_of(stream).abandon();
  // They would be stuck for this stream's next user, too.
  companions_.clear();
}

void synchronize_quietly(const Stream& stream) noexcept {
  try {
    stream.synchronize(SourceLocation{});
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace polygpu::detail
