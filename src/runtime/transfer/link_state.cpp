#include "runtime/transfer/link_state.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/deadline.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

// The probe's data crosses a working link in microseconds.
constexpr std::chrono::nanoseconds first_probe_timeout = std::chrono::seconds(2);
constexpr int max_probe_doublings = 10;

std::atomic<bool> any_link_in_use = false;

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

}  // namespace

std::string LinkState::name() const {
  return text::concat("the link from device ", from.index, " to device ", to.index);
}

/// What the settings and the hardware say, without trying.
Link LinkState::predict() const {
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

Link LinkState::describe() {
  if (const std::scoped_lock lock(mutex_); verdict_) return *verdict_;
  return predict();
}

bool LinkState::settle() {
  const auto is_probe_due = [this] {
    return condition_ == Condition::untried || (condition_ == Condition::silent && has_woken_up());
  };
  if (is_probe_due()) {
    const std::scoped_lock lock(probe_mutex_);
    if (is_probe_due()) probe();
  }
  return is_trusted();
}

bool LinkState::has_woken_up() {
  const backend::Unobserved unobserved;
  const Operation operation("probing a link", from);
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(stuck_streams_, [&](const Stream& stream) {
    return state_of(stream).has_passed(operation, state_of(stream).stamp());
  });
}

/// Enables peer access both ways and probes the link, unless it is staged in any case.
void LinkState::probe() {
  Link link = predict();
  std::vector<Stream> stuck_streams;
  if (link.route == Route::direct && &from != &to) {
    std::optional<std::string> problem = try_enabling_peer_access(to, from);
    if (!problem) problem = try_enabling_peer_access(from, to);
    if (!problem) {
      // A link that was only slow the last time gets longer, so that it does not fail in the same way for
      // ever.
      const auto timeout = std::min(first_probe_timeout, settings().link_timeout) *
                           (1 << std::min(probes_, max_probe_doublings));
      if (std::optional<LinkFault> fault = find_link_fault(from, to, timeout)) {
        problem = std::move(fault->reason);
        stuck_streams = std::move(fault->stuck_streams);
      }
      ++probes_;
      link.probed = true;
    }
    if (problem) link.route = Route::staged;
    link.reason = problem.value_or("real data arrived intact");
  }
  const std::scoped_lock lock(mutex_);
  conclude(std::move(link), std::move(stuck_streams));
}

void LinkState::conclude(Link link, std::vector<Stream> stuck_streams) {
  const bool is_direct = link.route == Route::direct;
  // A link that was offered and then failed is a fault of the machine, which the user should hear of.
  log(link.probed && !is_direct ? LogLevel::warn : LogLevel::debug, "copies from device ", from.index,
      " to device ", to.index, " are ", to_string(link.route), ": ", link.reason);
  verdict_ = std::move(link);
  stuck_streams_ = std::move(stuck_streams);
  if (is_direct && &from.gpu != &to.gpu) any_link_in_use = true;
  if (is_direct) {
    condition_ = Condition::trusted;
  } else {
    condition_ = stuck_streams_.empty() ? Condition::staged : Condition::silent;
  }
}

bool LinkState::turns_out_dead() {
  const std::scoped_lock lock(mutex_);
  if (!is_trusted()) return condition_ == Condition::silent;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_ping_) return false;
  try {
    if (!ping_) ping_ = std::make_unique<LinkPing>(from, to, settings().link_timeout);
    const LinkPing::Answer answer = ping_->poll();
    if (answer == LinkPing::Answer::pending) return false;
    if (answer == LinkPing::Answer::silence) {
      conclude(
          {from.handle(), to.handle(), Route::staged, true,
           text::concat("it stopped delivering: a direct transfer did not finish within ",
                        format_duration(settings().link_timeout), "; suspect the link, ACS or the IOMMU")},
          ping_->streams());
    }
  } catch (const Error& error) {
    // One end is lost, which is no fault of the link's, and which the waiter finds out for itself.
    if (error.kind() != ErrorKind::device_lost) throw;
  }
  ping_.reset();
  next_ping_ = now + time_before_suspecting_a_link();
  return !is_trusted();
}

LinkState& link_state(DeviceState& from, DeviceState& to) {
  static const std::size_t count = discover().devices.size();
  static auto& links = *[] {
    auto* all = new std::deque<LinkState>;
    for (const Device source : discover().devices) {
      for (const Device target : discover().devices) all->emplace_back(state_of(source), state_of(target));
    }
    return all;
  }();
  return links[static_cast<std::size_t>(from.index) * count + static_cast<std::size_t>(to.index)];
}

bool is_any_link_in_use() noexcept {
  const backend::Unobserved unobserved;
  return any_link_in_use;
}

std::chrono::nanoseconds time_before_suspecting_a_link() noexcept {
  constexpr int parts_of_timeout = 10;
  return settings().link_timeout / parts_of_timeout;
}

}  // namespace polygpu::detail
