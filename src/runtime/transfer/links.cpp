#include "runtime/transfer/links.hpp"

#include <polygpu/link.hpp>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/stream/stream_state.hpp"
#include "runtime/transfer/link_state.hpp"
#include "runtime/transfer/transfers.hpp"

namespace polygpu {
namespace detail {

bool is_direct(const StreamState& stream, DeviceState& from, DeviceState& to) {
  if (&from == &to) return true;
  LinkState& link = link_state(from, to);
  return stream.is_capturing() ? link.is_trusted() : link.settle();
}

void require_direct(const Operation& operation, StreamState& stream, DeviceState& from, DeviceState& to) {
  LinkState& link = link_state(from, to);
  if (!is_direct(stream, from, to)) {
    const Link known = link.describe();
    if (known.route == Route::direct) {
      operation.fail(ErrorKind::bad_state,
                     link.name() + " cannot be tried during a graph capture; call probe_link() first");
    }
    operation.fail(ErrorKind::unsupported,
                   text::concat("there is no direct link from device ", from.index, " to device ", to.index,
                                " (", known.reason, "); copy the data instead"));
  }
  if (&from.gpu == &to.gpu) return;
  if (const auto capture = stream.capture()) {
    capture->add(link);
  } else {
    stream.dependencies.add_for_kernels(link);
  }
  backend::kernel_crosses_link(stream.handle, from.gpu.ordinal, to.gpu.ordinal);
}

void enqueue_direct_transfer(const Call& call, const Transfer& transfer, StreamState& stream) {
  DeviceState& from = *transfer.from.origin.device;
  DeviceState& to = *transfer.to.origin.device;
  const auto enqueue = [&] { enqueue_transfer(call, transfer, stream); };
  if (&from.gpu == &to.gpu) return enqueue();
  if (const auto capture = stream.capture()) {
    capture->add(link_state(from, to));
    return enqueue();
  }
  stream.dependencies.add_around(link_state(from, to), enqueue);
}

}  // namespace detail

std::string_view to_string(Route route) noexcept { return route == Route::direct ? "direct" : "staged"; }

Link describe_link(Device from, Device to) {
  return detail::link_state(detail::state_of(from), detail::state_of(to)).describe();
}

Link probe_link(Device from, Device to) {
  detail::LinkState& link = detail::link_state(detail::state_of(from), detail::state_of(to));
  link.settle();
  return link.describe();
}

}  // namespace polygpu
