#pragma once

#include <polygpu/event.hpp>

#include <atomic>
#include <memory>

#include "runtime/trace/trace.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

class Capture;

struct EventState {
  EventState(DeviceState& owner, Timing timed);
  EventState(DeviceState& owner, Timing timed, backend::Event given, bool stays_theirs)
      : device(owner), timing(timed), is_borrowed(stays_theirs), handle(given), is_recorded(true) {}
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
