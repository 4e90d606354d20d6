// The vendor's own handles, for mixing polygpu with CUDA or HIP calls. They stay polygpu's: do not destroy
// them.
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
}  // namespace detail

/// The vendor's ordinal. Partitions of one GPU have the same one.
int native_ordinal(Device device) noexcept;

inline NativeStream native_handle(const Stream& stream) noexcept {
  return static_cast<NativeStream>(detail::native_handle(stream));
}

inline NativeEvent native_handle(const Event& event) {
  return static_cast<NativeEvent>(detail::native_handle(event));
}

}  // namespace polygpu
