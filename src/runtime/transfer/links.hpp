// What copies and kernels do before they use a link.
#pragma once

#include "runtime/device/operation.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu::detail {

/// Whether `stream` may move data directly between two devices, which may be one. The link is probed if it
/// has not been, unless the stream is capturing: then an untried link is not trusted.
bool is_direct(const StreamState& stream, DeviceState& from, DeviceState& to);

/// Before a kernel that moves data between the two. Throws, with the reason, unless is_direct().
void require_direct(const Operation& operation, StreamState& stream, DeviceState& from, DeviceState& to);

/// Hands a transfer between two devices to the vendor, and notes the link, so that a wait for the stream
/// watches it. The link must be direct.
void enqueue_direct_transfer(const Call& call, const Transfer& transfer, StreamState& stream);

}  // namespace polygpu::detail
