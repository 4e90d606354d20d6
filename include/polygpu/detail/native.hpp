// What <polygpu/native.hpp> calls in the library's compiled part, which does not see the vendor.
#pragma once

#include <polygpu/event.hpp>
#include <polygpu/stream.hpp>

#include <cstdint>

namespace polygpu::detail {

void* native_handle(const Stream& stream) noexcept;
void* native_handle(const Event& event);
enum class Ownership : std::uint8_t { borrowed, adopted };
Stream wrap_stream(Device device, void* stream, Ownership ownership);
Event wrap_event(Device device, void* event, Timing timing, Ownership ownership);

}  // namespace polygpu::detail
