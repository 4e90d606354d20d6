#pragma once

#include <optional>
#include <string>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// Whether `stream` may move data directly between two devices, which may be one. The link is probed if it
/// has not been, unless the stream is capturing: then an untried link is not trusted.
bool is_direct(const StreamState& stream, DeviceState& from, DeviceState& to);

/// Before a kernel that moves data between the two. Throws, with the reason, unless is_direct().
void require_direct(const Operation& operation, const StreamState& stream, DeviceState& from,
                    DeviceState& to);

/// Moves real data from one device to another in each way that the library does, and says what went wrong.
std::optional<std::string> find_link_fault(DeviceState& from, DeviceState& to);

}  // namespace polygpu::detail
