#pragma once

#include <polygpu/stream.hpp>

#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {

/// Calls `work`, which queues on `helper`, and then makes `stream` wait for `helper`. It does so even if
/// `work` throws: what it had queued by then may still use memory that the pools know only as `stream`'s.
template <class Work>
void join_after(const Stream& stream, const Stream& helper, Work work) {
  try {
    work();
  } catch (...) {
    try {
      stream.wait(helper, {});
    } catch (
        const Error&) {  // NOLINT(bugprone-empty-catch): one of the two is lost, which the pools allow for
    }
    throw;
  }
  stream.wait(helper, {});
}

/// Calls `work` with a stream of `device`, and orders what it queues as if it were on `stream`. That is
/// `stream` itself if it is on `device`, and otherwise its companion there, forked and joined with events.
template <class Work>
void on_device(const Stream& stream, DeviceState& device, Work work) {
  if (&state_of(stream).device == &device) return work(stream);
  const Stream companion = state_of(stream).companion(device);
  companion.wait(stream, {});
  join_after(stream, companion, [&] { work(companion); });
}

}  // namespace polygpu::detail
