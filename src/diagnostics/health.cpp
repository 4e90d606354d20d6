#include <polygpu/health.hpp>
#include <polygpu/link.hpp>

#include <functional>
#include <future>
#include <thread>

#include "diagnostics/trial.hpp"
#include "support/deadline.hpp"

namespace polygpu {
namespace {

using namespace std::chrono_literals;
using detail::Trial;

constexpr std::size_t health_trial_bytes = std::size_t{1} << 20;
// A working link moves that much in under a millisecond, so a transfer that takes this long has hung.
constexpr std::chrono::nanoseconds longest_transfer = 4s;
constexpr const char* link_remedy =
    ". Turn ACS off on the PCIe bridges, or boot with iommu=pt. Until then, POLYGPU_PEER=off and "
    "NCCL_P2P_DISABLE=1 avoid direct links";

void run_health_trial(std::optional<Device> from, std::optional<Device> to,
                      std::chrono::nanoseconds timeout) {
  Trial trial(from, to, health_trial_bytes, timeout);
  trial.prepare();
  trial.start();
  trial.verify();
}

std::string find_health_problem(const HealthCheck& check, std::chrono::nanoseconds timeout) {
  try {
    if (!check.to) {
      check.device.start();
      run_health_trial(std::nullopt, check.device, timeout);
      run_health_trial(check.device, std::nullopt, timeout);
      return "";
    }
    const Link link = probe_link(check.device, *check.to);
    if (link.probed && link.route == Route::staged) return link.reason + link_remedy;
    run_health_trial(check.device, check.to, std::min(timeout, longest_transfer));
    return "";
  } catch (const Error& error) {
    const bool is_links_fault =
        check.to && (error.kind() == ErrorKind::timeout || error.kind() == ErrorKind::vendor);
    return text::concat(error.what(), is_links_fault ? link_remedy : "");
  }
}

/// Runs each check on a thread of its own, so that several hung links take no longer than one, and appends
/// them to `results`. The threads are detached, since one that is stuck in the driver could never be joined.
void run_health_checks(std::vector<HealthCheck> checks, std::chrono::nanoseconds timeout,
                       std::vector<HealthCheck>& results) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::vector<std::future<std::string>> problems;
  for (const HealthCheck& check : checks) {
    std::packaged_task task([check, timeout] { return find_health_problem(check, timeout); });
    problems.push_back(task.get_future());
    std::thread(std::move(task)).detach();
  }
  for (std::size_t i = 0; i < checks.size(); ++i) {
    if (problems[i].wait_until(deadline) == std::future_status::ready) {
      checks[i].problem = problems[i].get();
    } else {
      checks[i].problem = "no answer within " + detail::format_duration(timeout) +
                          "; the device or its driver may have hung, so read the kernel's log with dmesg";
    }
    results.push_back(std::move(checks[i]));
  }
}

}  // namespace

std::vector<HealthCheck> check_health(const std::vector<Device>& devices, std::chrono::nanoseconds timeout) {
  timeout = detail::usable_timeout(timeout);
  std::vector<HealthCheck> results;
  std::vector<HealthCheck> device_checks;
  for (const Device device : devices) device_checks.push_back({device, std::nullopt, ""});
  run_health_checks(std::move(device_checks), timeout, results);

  std::vector<Device> healthy;
  for (const HealthCheck& result : results) {
    if (result.problem.empty()) healthy.push_back(result.device);
  }
  // The links are checked in rounds. In each, every device sends on one link and receives on one.
  for (std::size_t distance = 1; distance < healthy.size(); ++distance) {
    std::vector<HealthCheck> link_checks;
    for (std::size_t from = 0; from < healthy.size(); ++from)
      link_checks.push_back({healthy[from], healthy[(from + distance) % healthy.size()], ""});
    run_health_checks(std::move(link_checks), timeout, results);
  }
  return results;
}

}  // namespace polygpu
