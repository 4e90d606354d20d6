// The ways that bytes move. copy.cpp chooses among them.
#pragma once

#include <polygpu/stream.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/stream/on_device.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {

/// Hands a transfer to the vendor as it is.
void enqueue_transfer(const Call& call, const Transfer& transfer, const StreamState& stream);

/// Copies between a device and a host range, which may be in memory of any kind. `stream` is on that device.
/// Both return when the host range has been read or filled.
void upload_from_host(const Call& call, const Transfer& transfer, const Stream& stream);
void download_to_host(const Call& call, const Transfer& transfer, const Stream& stream);

/// Between two devices through pinned slots, with the two halves overlapping. `stream` may be on any device.
void stage_between_devices(const Operation& operation, const Transfer& transfer, const Stream& stream);

/// After this, no staged copy from `source` to another device fails for lack of memory.
void reserve_staging(const Operation& operation, DeviceState& source);

}  // namespace polygpu::detail
