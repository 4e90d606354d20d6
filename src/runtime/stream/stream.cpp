#include <polygpu/event.hpp>
#include <polygpu/stream.hpp>
#include <polygpu/stream_pool.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/stream/event_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/deadline.hpp"

namespace polygpu {

using detail::Call;

Stream::Stream(Device device, Priority priority) : state_(detail::state_of(device).lease_stream(priority)) {}

// Out of line, so that the checker does not take the count of copies for an atomic that orders threads.
Stream::Stream(const Stream& other) noexcept {
  const backend::Unobserved unobserved;
  state_ = other.state_;
}

Stream& Stream::operator=(const Stream& other) noexcept {
  Stream copy(other);
  state_.swap(copy.state_);
  return *this;
}

// Dropping a copy is hidden from the checker for the same reason. The last one ends the lease in plain view.
Stream::~Stream() {
  if (state_.use_count() == 1) return;
  const backend::Unobserved unobserved;
  state_.reset();
}

Device Stream::device() const noexcept { return state_->device.handle(); }

Priority Stream::priority() const noexcept { return state_->priority; }

bool Stream::is_idle(SourceLocation where) const {
  return state_->is_idle(Call("querying a stream", {*this, where}));
}

void Stream::synchronize(SourceLocation where) const {
  state_->synchronize(Call("synchronizing a stream", {*this, where}));
  state_->callbacks.rethrow();
}

bool Stream::wait_for(std::chrono::nanoseconds timeout, SourceLocation where) const {
  const Call call("waiting for a stream", {*this, where});
  if (!detail::poll_for(timeout, [&] { return state_->is_idle(call); })) return false;
  state_->callbacks.rethrow();
  return true;
}

void Stream::synchronize(std::chrono::nanoseconds timeout, SourceLocation where) const {
  const Call call("synchronizing a stream", {*this, where});
  if (!detail::poll_for(timeout, [&] { return state_->is_idle(call); })) call.fail_with_timeout(timeout);
  state_->callbacks.rethrow();
}

Event Stream::record(SourceLocation where) const {
  Event event(device());
  event.record({*this, where});
  return event;
}

void Stream::wait(const Event& event, SourceLocation where) const {
  const Call call("waiting for an event", {*this, where});
  const detail::EventState& awaited = detail::state_of(event);
  if (!awaited.is_recorded) return;
  if (awaited.capture) {
    awaited.capture->join(call, *state_);
  } else {
    state_->refuse_capture(call, "waiting for work outside the capture");
  }
  call.check(backend::wait(state_->handle, awaited.handle));
  detail::trace::note_wait(*state_, awaited.causes);
}

void Stream::wait(const Stream& other, SourceLocation where) const {
  if (other != *this) wait(other.record(where), where);
}

void Stream::add_callback(std::function<void()> function, SourceLocation where) const {
  const Call call("adding a callback", {*this, where});
  if (!function) call.reject("the function is empty");
  state_->refuse_capture(call, "a host callback");
  state_->callbacks.add(call, state_->handle, std::move(function));
}

StreamPool::StreamPool(Device device, std::size_t size) : device_(device) { resize(size); }

Stream StreamPool::next() {
  const detail::Operation operation("taking a pooled stream", detail::state_of(device_));
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  if (turn_ >= size_) turn_ = 0;
  if (turn_ == streams_.size()) streams_.emplace_back(device_);
  return streams_[turn_++];
}

std::size_t StreamPool::size() const {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  return size_;
}

void StreamPool::resize(std::size_t size) {
  if (size < 1 || size > max_size)
    detail::reject("a stream pool has from 1 to ", max_size, " streams, not ", size);
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  size_ = size;
}

void StreamPool::synchronize() const {
  const std::vector<Stream> streams = [this] {
    const backend::Unobserved unobserved;
    const std::scoped_lock lock(mutex_);
    return streams_;
  }();
  for (const Stream& stream : streams) stream.synchronize(SourceLocation{});
}

}  // namespace polygpu
