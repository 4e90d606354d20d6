// What <polygpu/native.hpp> calls in the library's compiled part, which does not see the vendor.
#pragma once

#include <polygpu/event.hpp>
#include <polygpu/stream.hpp>

#include <cstdint>

namespace polygpu::detail {

void* native_handle(const Stream& stream) noexcept;
void* native_handle(const Event& event);
enum class Tenure : std::uint8_t { borrowed, adopted };
Stream wrap_stream(Device device, void* stream, Tenure tenure);
Event wrap_event(Device device, void* event, Timing timing, Tenure tenure);

}  // namespace polygpu::detail
