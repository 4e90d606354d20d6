#pragma once

#include <polygpu/event.hpp>

#include <atomic>
#include <memory>

#include "runtime/trace/trace.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

class Capture;

/// What an Event points to. It owns the vendor's event, unless that is borrowed.
///
/// It has no lock. Several threads may wait for one event, but Event::record() writes `capture`, so it must
/// not run beside them in a graph capture. The trace recorder's mutex guards `causes`.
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
};

/// Throws if the event was moved from.
EventState& state_of(const Event& event);

}  // namespace polygpu::detail
