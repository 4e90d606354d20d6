#include <polygpu/event.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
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

/// Whether the event is reached. Throws if the work before it has failed.
bool query_event(const Call& call, const Event& event) {
  const Dependencies needed = dependencies_of(event);
  if (!call.is_done(backend::query(queryable_handle(call, state_of(event))))) return false;
  needed.confirm(call);
  return true;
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

void wait_for_event(const StreamAt& stream, const Event& event, WaitFor purpose) {
  const Call call("waiting for an event", stream);
  StreamState& queue = state_of(stream.stream);
  EventState& awaited = state_of(event);
  if (!awaited.is_recorded) return;
  if (awaited.capture) {
    awaited.capture->join(call, queue);
  } else {
    queue.refuse_capture(call, "waiting for work outside the capture");
  }
  const std::scoped_lock lock(awaited.mutex);
  queue.dependencies.wait(call, queue.handle, awaited.handle, awaited.dependencies, purpose);
  trace::note_wait(queue, awaited.causes);
}

bool has_ended(const Operation& operation, const Event& event) {
  const backend::Unobserved unobserved;
  const EventState& state = state_of(event);
  const auto query = [&](const Call& call) { return call.is_done(backend::query(state.handle)); };
  return unless_lost(operation, state.device, query).value_or(true);
}

Dependencies dependencies_of(const Event& event) {
  const std::scoped_lock lock(state_of(event).mutex);
  return state_of(event).dependencies;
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
  {
    const std::scoped_lock lock(state_->mutex);
    state_->dependencies = queue.dependencies.record(call, state_->handle, queue.handle);
    // A captured event stands for no work that is queued. The graph notes what it needs when it is launched.
    if (queue.is_capturing()) state_->dependencies = {};
  }
  if (state_->capture || queue.is_capturing()) state_->capture = queue.capture();
  state_->is_recorded = true;
  detail::trace::note_record(queue, state_->causes);
}

bool Event::is_reached(SourceLocation where) const {
  const Call call("querying an event", state_of(*this).device, where);
  return detail::query_event(call, *this);
}

void Event::synchronize(SourceLocation where) const {
  const Call call("synchronizing an event", state_of(*this).device, where);
  const detail::Dependencies needed = detail::dependencies_of(*this);
  if (const auto hang = needed.wait_for(call, queryable_handle(call, *state_))) needed.give_up(*hang);
  needed.confirm(call);
  detail::Callbacks::destroy_finished();
}

bool Event::wait_for(std::chrono::nanoseconds timeout, SourceLocation where) const {
  const Call call("waiting for an event", state_of(*this).device, where);
  return detail::poll_for(timeout, [&] { return detail::query_event(call, *this); });
}

void Event::synchronize(std::chrono::nanoseconds timeout, SourceLocation where) const {
  const Call call("synchronizing an event", state_of(*this).device, where);
  const auto is_done = [&] { return detail::query_event(call, *this); };
  const auto watch = [&](auto waited) { detail::dependencies_of(*this).give_up_if_stuck(call, waited); };
  if (!detail::poll_for(timeout, is_done, watch)) call.fail_with_timeout(timeout);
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
