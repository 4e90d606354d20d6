#pragma once

#include <polygpu/event.hpp>

#include <atomic>
#include <memory>

#include "runtime/stream/dependencies.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

class Capture;

/// What an Event points to. It owns the vendor's event, unless that is borrowed.
///
/// Several threads may wait for one event. Event::record() writes `capture`, so it must not run beside them
/// in a graph capture. `mutex` guards `dependencies`, and is held across the vendor's record and a stream's
/// wait so that they match the vendor's event. The trace recorder's mutex guards `causes`.
struct EventState {
  EventState(DeviceState& owner, Timing timed);
  /// Wraps an event of the user's, who may have recorded it already.
  EventState(DeviceState& owner, Timing timed, backend::Event given, bool borrowed)
      : device(owner), timing(timed), is_borrowed(borrowed), handle(given), is_recorded(true) {}
  EventState(const EventState&) = delete;
  EventState& operator=(const EventState&) = delete;
  ~EventState();

  DeviceState& device;
  const Timing timing;
  const bool is_borrowed = false;
  backend::Event handle = nullptr;
  std::atomic<bool> is_recorded = false;
  std::shared_ptr<Capture> capture;  ///< The one that it was last recorded in, if any.
  trace::Causes causes;

  backend::PrivateMutex mutex;
  Dependencies dependencies;
};

/// Throws if the event was moved from.
EventState& state_of(const Event& event);

/// What Stream::wait() does, with a choice of why it waits.
void wait_for_event(const StreamAt& stream, const Event& event, WaitFor purpose);

/// Whether the work before the event has ended, well or not. It never waits, and fails no stream.
bool has_ended(const Operation& operation, const Event& event);

/// Those of the work before the event's latest record.
Dependencies dependencies_of(const Event& event);

}  // namespace polygpu::detail
