#include <polygpu/event.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/deadline.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail {
namespace {

/// The vendor's event, for the host to query or wait for. Throws if that is not possible.
backend::Event queryable_handle(const Operation& operation, const EventState& event) {
  if (event.capture)
    operation.fail(ErrorKind::bad_state,
                   "the event was recorded in a graph capture, where the host cannot see it");
  return event.handle;
}

/// Whether the event is reached within `timeout`.
bool poll_event(const Call& call, const EventState& event, std::chrono::nanoseconds timeout) {
  return poll_for(timeout, [&] { return call.is_done(backend::query(queryable_handle(call, event))); });
}

}  // namespace

EventState::EventState(DeviceState& owner, Timing timed) : device(owner), timing(timed) {
  const Call call("creating an event", device);
  call.check(backend::create_event(timing == Timing::on, handle));
}

// The event's device is made current first. Otherwise, on a fresh thread, the vendor would start device 0.
EventState::~EventState() {
  if (is_borrowed || vendor_prohibition() != nullptr) return;
  backend::Ordinal previous{};
  if (!backend::current_device(previous).ok()) return;
  const bool switches = previous != device.gpu.ordinal;
  if (switches && !backend::select_device(device.gpu.ordinal).ok()) return;
  static_cast<void>(backend::destroy(handle));
  if (switches) leave_device(previous);
}

EventState& state_of(const Event& event) {
  if (!Access::state(event)) reject("the event was moved from");
  return *Access::state(event);
}

}  // namespace detail

using detail::Call;
using detail::queryable_handle;
using detail::state_of;

Event::Event(Device device, Timing timing)
    : state_(std::make_unique<detail::EventState>(state_of(device), timing)) {}
Event::Event(detail::EventState* state) noexcept : state_(state) {}
Event::Event(Event&&) noexcept = default;
Event& Event::operator=(Event&&) noexcept = default;
Event::~Event() = default;

Device Event::device() const { return state_of(*this).device.handle(); }

void Event::record(StreamAt stream) {
  require_same_device("recording an event", {{"event", *this}, {"stream", stream.stream}});
  const Call call("recording an event", stream);
  detail::StreamState& queue = state_of(stream.stream);
  call.check(backend::record(state_->handle, queue.handle));
  if (state_->capture || queue.is_capturing()) state_->capture = queue.capture();
  state_->is_recorded = true;
  detail::trace::note_record(queue, state_->causes);
}

bool Event::is_reached(SourceLocation where) const {
  const Call call("querying an event", state_of(*this).device, where);
  return call.is_done(backend::query(queryable_handle(call, *state_)));
}

void Event::synchronize(SourceLocation where) const {
  const Call call("synchronizing an event", state_of(*this).device, where);
  call.check(backend::synchronize(queryable_handle(call, *state_)));
}

bool Event::wait_for(std::chrono::nanoseconds timeout, SourceLocation where) const {
  const Call call("waiting for an event", state_of(*this).device, where);
  return detail::poll_event(call, *state_, timeout);
}

void Event::synchronize(std::chrono::nanoseconds timeout, SourceLocation where) const {
  const Call call("synchronizing an event", state_of(*this).device, where);
  if (!detail::poll_event(call, *state_, timeout)) call.fail_with_timeout(timeout);
}

std::chrono::duration<double> elapsed(const Event& start, const Event& stop, SourceLocation where) {
  require_same_device("timing", {{"start", start}, {"stop", stop}});
  const Call call("timing", state_of(start).device, where);
  for (const Event* event : {&start, &stop}) {
    if (state_of(*event).timing != Timing::on) call.reject("both events must be made with Timing::on");
    if (!state_of(*event).is_recorded) call.reject("both events must have been recorded");
    event->synchronize(where);
  }
  float milliseconds = 0;
  call.check(backend::read_elapsed(state_of(start).handle, state_of(stop).handle, milliseconds));
  return std::chrono::duration<double, std::milli>(milliseconds);
}

}  // namespace polygpu
