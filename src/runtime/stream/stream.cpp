#include <polygpu/event.hpp>
#include <polygpu/stream.hpp>
#include <polygpu/stream_pool.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "runtime/stream/on_device.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/deadline.hpp"

namespace polygpu {

using detail::Call;

namespace {

/// Wraps a callback so that it is skipped unless the other GPUs that the stream depends on are healthy when
/// the stream gets there. A callback cannot ask the vendor, so each of those GPUs vouches for itself with a
/// callback just before, which is skipped if it is lost.
std::function<void()> only_with_valid_data(const Call& call, const Stream& stream,
                                           std::function<void()> function) {
  const std::vector<detail::DeviceState*> devices =
      detail::state_of(stream).dependencies.snapshot().needs().devices;
  if (devices.empty()) return function;
  const auto unheard = std::make_shared<std::atomic<std::size_t>>(devices.size());
  for (detail::DeviceState* device : devices) {
    on_device(stream, *device, [&](const Stream& there) {
      detail::StreamState& queue = detail::state_of(there);
      queue.callbacks.add(Call(call.on(*device)), queue.handle, [unheard] { --*unheard; });
    });
  }
  return [unheard, guarded = std::move(function)] {
    if (*unheard == 0) guarded();
  };
}

}  // namespace

Stream::Stream(Device device, Priority priority) : Stream(detail::state_of(device).lease_stream(priority)) {
  detail::Callbacks::destroy_finished();
}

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
  const auto is_done = [&] { return state_->is_idle(call); };
  const auto watch = [&](auto waited) { state_->dependencies.snapshot().give_up_if_stuck(call, waited); };
  if (!detail::poll_for(timeout, is_done, watch)) call.fail_with_timeout(timeout);
  state_->callbacks.rethrow();
}

Event Stream::record(SourceLocation where) const {
  Event event(device());
  event.record({*this, where});
  return event;
}

void Stream::wait(const Event& event, SourceLocation where) const {
  detail::wait_for_event({*this, where}, event, detail::WaitFor::data);
}

void Stream::wait(const Stream& other, SourceLocation where) const {
  if (other != *this) wait(other.record(where), where);
}

void Stream::add_callback(std::function<void()> function, SourceLocation where) const {
  const Call call("adding a callback", {*this, where});
  if (!function) call.reject("the function is empty");
  state_->refuse_capture(call, "a host callback");
  detail::Callbacks::destroy_finished();
  state_->callbacks.add(call, state_->handle, only_with_valid_data(call, *this, std::move(function)));
}

StreamPool::StreamPool(Device device, std::size_t size) : device_(device) { resize(size); }

Stream StreamPool::next() {
  const detail::Operation operation("taking a pooled stream", detail::state_of(device_));
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  if (turn_ >= size_) turn_ = 0;
  const auto lease = [&] { return operation.device().lease_stream(Priority::normal); };
  if (turn_ == streams_.size()) streams_.push_back(lease());
  if (detail::state_of(streams_[turn_]).dependencies.has_failed()) streams_[turn_] = lease();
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
  detail::try_each(streams, [](const Stream& stream) {
    // One that has failed has said so.
    if (detail::state_of(stream).dependencies.has_failed()) return detail::synchronize_quietly(stream);
    stream.synchronize(SourceLocation{});
  });
}

}  // namespace polygpu
