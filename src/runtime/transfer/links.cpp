// What is known of each direction between two devices.
#include "runtime/transfer/links.hpp"

#include <polygpu/link.hpp>

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/log.hpp"

namespace polygpu {
namespace detail {
namespace {

/// One direction between two devices. Any thread may use it. The first to need the link probes it while
/// holding `mutex`, so that others wait for the result. Once is_settled is true, `verdict` is constant and
/// needs no lock.
struct LinkState {
  backend::PrivateMutex mutex;
  std::optional<Link> verdict;
  std::atomic<bool> is_settled = false;
};

LinkState& link_state(const DeviceState& from, const DeviceState& to) {
  static const std::size_t count = discover().devices.size();
  static auto& links = *new std::vector<LinkState>(count * count);
  return links[static_cast<std::size_t>(from.index) * count + static_cast<std::size_t>(to.index)];
}

/// What the settings and the hardware say, without trying.
Link predict_link(DeviceState& from, DeviceState& to) {
  const Operation operation("describing a link", from);
  const auto link = [&](Route route, const char* reason) {
    return Link{from.handle(), to.handle(), route, false, reason};
  };
  if (&from == &to) return link(Route::direct, "the same device");
  if (!settings().peer_access) return link(Route::staged, "POLYGPU_PEER=off");
  if (&from.gpu == &to.gpu) return link(Route::direct, "partitions of one GPU");
  bool can_pull = false;
  bool can_push = false;
  operation.check(backend::can_access_peer(to.gpu.ordinal, from.gpu.ordinal, can_pull));
  operation.check(backend::can_access_peer(from.gpu.ordinal, to.gpu.ordinal, can_push));
  if (!can_pull || !can_push) return link(Route::staged, "the hardware offers no peer access");
  return link(Route::direct, "peer access is offered, and will be tried at first use");
}

/// Returns the vendor's reason if it refuses. Access is never disabled again: the application may rely on it
/// too.
std::optional<std::string> try_enabling_peer_access(DeviceState& accessor, const DeviceState& owner) {
  if (&accessor.gpu == &owner.gpu) return std::nullopt;
  const Call call("enabling peer access", accessor);
  const backend::Status status = backend::enable_peer_access(owner.gpu.ordinal);
  if (status.ok() || status.outcome == backend::Outcome::already_enabled) return std::nullopt;
  if (status.outcome == backend::Outcome::device_lost) call.fail(status);
  return text::concat("device ", accessor.index, " was refused peer access (", status.text, ')');
}

/// Enables peer access both ways and probes the link, unless it is staged in any case.
Link test_link(DeviceState& from, DeviceState& to) {
  Link link = predict_link(from, to);
  if (link.route == Route::staged || &from == &to) return link;
  std::optional<std::string> problem = try_enabling_peer_access(to, from);
  if (!problem) problem = try_enabling_peer_access(from, to);
  if (!problem) {
    problem = find_link_fault(from, to);
    link.probed = true;
  }
  if (problem) link.route = Route::staged;
  link.reason = problem.value_or("real data arrived intact");
  // A link that was offered and then failed the probe is a fault of the machine, which the user should hear
  // of.
  const LogLevel level = problem && link.probed ? LogLevel::warn : LogLevel::debug;
  log(level, "copies from device ", from.index, " to device ", to.index, " are ", to_string(link.route), ": ",
      link.reason);
  return link;
}

/// The link's final route. The first call for a link tests it.
const Link& settled_link(DeviceState& from, DeviceState& to) {
  LinkState& state = link_state(from, to);
  if (!state.is_settled) {
    const std::scoped_lock lock(state.mutex);
    if (!state.verdict) state.verdict = test_link(from, to);
    state.is_settled = true;
  }
  return *state.verdict;  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace

bool is_direct(const StreamState& stream, DeviceState& from, DeviceState& to) {
  if (&from == &to) return true;
  if (stream.is_capturing() && !link_state(from, to).is_settled) return false;
  return settled_link(from, to).route == Route::direct;
}

void require_direct(const Operation& operation, const StreamState& stream, DeviceState& from,
                    DeviceState& to) {
  if (is_direct(stream, from, to))
    return backend::kernel_crosses_link(stream.handle, from.gpu.ordinal, to.gpu.ordinal);
  const Link link = describe_link(from.handle(), to.handle());
  if (link.route == Route::direct) {
    operation.fail(ErrorKind::bad_state,
                   text::concat("the link from device ", from.index, " to device ", to.index,
                                " cannot be tried during a graph capture; call probe_link() first"));
  }
  operation.fail(ErrorKind::unsupported,
                 text::concat("there is no direct link from device ", from.index, " to device ", to.index,
                              " (", link.reason, "); copy the data instead"));
}

}  // namespace detail

std::string_view to_string(Route route) noexcept { return route == Route::direct ? "direct" : "staged"; }

Link describe_link(Device from, Device to) {
  detail::DeviceState& source = detail::state_of(from);
  detail::DeviceState& target = detail::state_of(to);
  if (detail::link_state(source, target).is_settled) return detail::settled_link(source, target);
  return detail::predict_link(source, target);
}

Link probe_link(Device from, Device to) {
  return detail::settled_link(detail::state_of(from), detail::state_of(to));
}

}  // namespace polygpu
