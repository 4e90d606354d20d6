// The vendor's calls on events, as they are. The seam's own go through AmdCaptures where they have to.
#pragma once

#include "common/runtime.hpp"

namespace polygpu::backend {

inline Status vendor_create_event(bool timed, Event& event) noexcept {
  POLYGPU_VENDOR(Event_t) created = nullptr;
  const unsigned flags = timed ? POLYGPU_VENDOR(EventDefault) : POLYGPU_VENDOR(EventDisableTiming);
  const Status status = status_of(POLYGPU_VENDOR(EventCreateWithFlags)(&created, flags));
  event = reinterpret_cast<Event>(created);
  return status;
}

inline Status vendor_destroy(Event event) noexcept {
  return status_of(POLYGPU_VENDOR(EventDestroy)(native(event)));
}

inline Status vendor_record(Event event, Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(EventRecord)(native(event), native(stream)));
}

inline Status vendor_wait(Stream stream, Event event) noexcept {
  return status_of(POLYGPU_VENDOR(StreamWaitEvent)(native(stream), native(event), 0));
}

inline Status vendor_query(Event event) noexcept {
  return status_of(POLYGPU_VENDOR(EventQuery)(native(event)));
}

inline Status vendor_synchronize(Event event) noexcept {
  return status_of(POLYGPU_VENDOR(EventSynchronize)(native(event)));
}

}  // namespace polygpu::backend
