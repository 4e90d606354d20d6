// To and from the vendor's own handles, for mixing polygpu with CUDA or HIP calls. A handle stays its maker's
// to destroy. For memory, see BasicSpan::borrow().
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/event.hpp>
#include <polygpu/stream.hpp>

namespace polygpu {

using NativeStream = POLYGPU_VENDOR(Stream_t);
using NativeEvent = POLYGPU_VENDOR(Event_t);

namespace detail {
void* native_handle(const Stream& stream) noexcept;
void* native_handle(const Event& event);
Stream borrow_stream(Device device, void* stream);
Event borrow_event(Device device, void* event, Timing timing);
}  // namespace detail

/// The vendor's ordinal. Partitions of one GPU have the same one.
int native_ordinal(Device device) noexcept;

inline NativeStream native_handle(const Stream& stream) noexcept {
  return static_cast<NativeStream>(detail::native_handle(stream));
}

inline NativeEvent native_handle(const Event& event) {
  return static_cast<NativeEvent>(detail::native_handle(event));
}

/// A Stream whose work goes to a vendor stream of that device, or to its legacy default stream for null.
/// Destroy the vendor's only after the last copy of this one and the last buffer made on it, which must not
/// end in a callback.
inline Stream borrow(Device device, NativeStream stream) { return detail::borrow_stream(device, stream); }

/// An Event that is a vendor event of that device. `timing` says how that was created.
inline Event borrow(Device device, NativeEvent event, Timing timing = Timing::off) {
  return detail::borrow_event(device, event, timing);
}

}  // namespace polygpu
