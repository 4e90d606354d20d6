// The ways that bytes move. copy.cpp chooses among them.
#pragma once

#include <polygpu/stream.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {

/// Hands a transfer to the vendor as it is.
void enqueue_transfer(const Call& call, const Transfer& transfer, const StreamState& stream);

/// These two take a stream of the device concerned, and return when the host range has been read or filled.
void upload_from_host(const Call& call, const Transfer& transfer, StreamState& stream);
void download_to_host(const Call& call, const Transfer& transfer, StreamState& stream);

/// Before the host reads a range in the order of `stream`, waits for whatever there might write it.
void wait_for_host_callbacks(const Call& call, StreamState& stream);

/// Between two devices through pinned slots, with the two halves overlapping. `stream` may be on any device.
void stage_between_devices(const Operation& operation, const Transfer& transfer, const Stream& stream);

/// Calls work(stream) with a stream of `device`, so that what it queues is ordered as if it were on `stream`.
template <class Work>
void on_device(const Stream& stream, DeviceState& device, Work work) {
  if (&state_of(stream).device == &device) return work(stream);
  const Stream companion = state_of(stream).companion(device);
  companion.wait(stream, {});
  work(companion);
  stream.wait(companion, {});
}

}  // namespace polygpu::detail
