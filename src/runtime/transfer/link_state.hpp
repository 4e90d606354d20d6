#pragma once

#include <polygpu/link.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/transfer/link_probe.hpp"

namespace polygpu::detail {

/// What is known of one direction between two devices. It lasts as long as the process.
///
/// A link is probed before its first use. After that, transfers over it cost nothing extra: only when the
/// host has waited long for one is the link pinged, to tell a dead link from the user's own long work. A link
/// that does not answer is staged until the transfers that it holds arrive after all, and is then probed
/// again.
///
/// Any thread may use it. The first to need the link probes it while holding probe_mutex_, so that others
/// wait for the result. mutex_ guards the members after it, and is never held while waiting.
class LinkState {
 public:
  LinkState(DeviceState& source, DeviceState& target) : from(source), to(target) {}

  /// "the link from device 0 to device 1"
  [[nodiscard]] std::string name() const;
  /// Whether the link has passed its probe, and has not died since.
  [[nodiscard]] bool is_trusted() const noexcept { return condition_ == Condition::trusted; }

  /// What is known so far, without trying.
  Link describe();
  /// Probes the link if that is due, and returns is_trusted().
  bool settle();
  /// Takes the next step in pinging the link, and says whether it has been given up. It never waits.
  bool turns_out_dead();

  DeviceState& from;
  DeviceState& to;

 private:
  enum class Condition : std::uint8_t { untried, trusted, staged, silent };

  [[nodiscard]] Link predict() const;
  void probe();
  bool has_woken_up();
  /// Called with mutex_ held.
  void conclude(Link link, std::vector<Stream> stuck_streams);

  std::atomic<Condition> condition_ = Condition::untried;
  backend::PrivateMutex probe_mutex_;
  int probes_ = 0;

  backend::PrivateMutex mutex_;
  std::optional<Link> verdict_;
  std::vector<Stream> stuck_streams_;  ///< While it is silent: those whose transfers have not arrived.
  std::unique_ptr<LinkPing> ping_;
  std::chrono::steady_clock::time_point next_ping_;
};

LinkState& link_state(DeviceState& from, DeviceState& to);

/// Whether any link between two GPUs has been trusted. Until then, no stream can get stuck on one.
bool is_any_link_in_use() noexcept;

/// How long the host waits for work that crosses a link before the link is pinged.
std::chrono::nanoseconds time_before_suspecting_a_link() noexcept;

}  // namespace polygpu::detail
