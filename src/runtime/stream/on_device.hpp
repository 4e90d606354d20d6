#pragma once

#include <polygpu/stream.hpp>

#include "runtime/stream/stream_state.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {

/// Calls `work` with a stream of `device`, and orders what it queues as if it were on `stream`. That is
/// `stream` itself if it is on `device`, and otherwise its companion there, forked and joined with events.
template <class Work>
void on_device(const Stream& stream, DeviceState& device, Work work) {
  if (&state_of(stream).device == &device) return work(stream);
  const Stream companion = state_of(stream).companion(device);
  companion.wait(stream, {});
  join_in_any_case([&] { work(companion); }, [&] { stream.wait(companion, {}); });
}

}  // namespace polygpu::detail
