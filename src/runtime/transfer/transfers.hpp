// The ways that bytes move. copy.cpp chooses among them.
#pragma once

#include <polygpu/stream.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {

/// Hands a transfer to the vendor as it is.
void enqueue_transfer(const Call& call, const Transfer& transfer, const StreamState& stream);

/// Copies between a device and host memory that may be pageable. `stream` is on that device. Both return when
/// the host range has been read or filled.
void upload_from_host(const Call& call, const Transfer& transfer, StreamState& stream);
void download_to_host(const Call& call, const Transfer& transfer, StreamState& stream);

/// Call it before the host reads pageable memory in the order of `stream`. It waits for the stream if a
/// callback, which might write that memory, is still to run.
void wait_for_host_callbacks(const Call& call, StreamState& stream);

/// Between two devices through pinned slots, with the two halves overlapping. `stream` may be on any device.
void stage_between_devices(const Operation& operation, const Transfer& transfer, const Stream& stream);

/// Calls `work` with a stream of `device`, and orders what it queues as if it were on `stream`. That is
/// `stream` itself if it is on `device`, and otherwise its companion there, forked and joined with events.
template <class Work>
void on_device(const Stream& stream, DeviceState& device, Work work) {
  if (&state_of(stream).device == &device) return work(stream);
  const Stream companion = state_of(stream).companion(device);
  companion.wait(stream, {});
  work(companion);
  stream.wait(companion, {});
}

}  // namespace polygpu::detail
