// To and from the vendor's own handles, for mixing polygpu with CUDA or HIP calls. A borrowed handle stays
// yours to destroy, and an adopted one becomes polygpu's. For memory, see BasicSpan::borrow() and
// BasicBuffer::adopt().
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/detail/native.hpp>

namespace polygpu {

using NativeStream = POLYGPU_VENDOR(Stream_t);
using NativeEvent = POLYGPU_VENDOR(Event_t);

/// The number that cudaSetDevice() or hipSetDevice() takes for the device. Partitions of one GPU have the
/// same one.
int native_ordinal(Device device) noexcept;
/// The device that has that number. If the GPU is divided, it is the first partition.
Device device_of_ordinal(int ordinal);

inline NativeStream native_handle(const Stream& stream) noexcept {
  return static_cast<NativeStream>(detail::native_handle(stream));
}

inline NativeEvent native_handle(const Event& event) {
  return static_cast<NativeEvent>(detail::native_handle(event));
}

/// Wraps a vendor stream of that device, or its legacy default stream for null. Destroy the vendor's stream
/// only after the last copy of the result, and the last buffer made on it, have gone. That must not happen in
/// a callback.
inline Stream borrow(Device device, NativeStream stream) {
  return detail::wrap_stream(device, stream, detail::Ownership::borrowed);
}

/// Wraps a vendor event of that device. `timing` says whether it was created with timing.
inline Event borrow(Device device, NativeEvent event, Timing timing = Timing::off) {
  return detail::wrap_event(device, event, timing, detail::Ownership::borrowed);
}

/// Like borrow(), but the vendor's handle is destroyed with the last owner.
inline Stream adopt(Device device, NativeStream stream) {
  return detail::wrap_stream(device, stream, detail::Ownership::adopted);
}

inline Event adopt(Device device, NativeEvent event, Timing timing = Timing::off) {
  return detail::wrap_event(device, event, timing, detail::Ownership::adopted);
}

}  // namespace polygpu
