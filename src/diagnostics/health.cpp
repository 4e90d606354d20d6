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

constexpr std::size_t trial_bytes = std::size_t{1} << 20;
// A transfer of that size has hung long before this.
constexpr std::chrono::nanoseconds longest_transfer = 4s;
constexpr const char* link_remedy =
    ". Turn ACS off on the PCIe bridges, or boot with iommu=pt. Until then, POLYGPU_PEER=off and "
    "NCCL_P2P_DISABLE=1 avoid direct links";

void run_trial(std::optional<Device> from, std::optional<Device> to, std::chrono::nanoseconds timeout) {
  Trial trial(from, to, trial_bytes, timeout);
  trial.prepare();
  trial.start();
  trial.verify();
}

std::string find_problem(const HealthCheck& check, std::chrono::nanoseconds timeout) {
  try {
    if (!check.to) {
      check.device.start();
      run_trial(std::nullopt, check.device, timeout);
      run_trial(check.device, std::nullopt, timeout);
      return "";
    }
    const Link link = probe_link(check.device, *check.to);
    if (link.probed && link.route == Route::staged) return link.reason + link_remedy;
    run_trial(check.device, check.to, std::min(timeout, longest_transfer));
    return "";
  } catch (const Error& error) {
    const bool is_links_fault =
        check.to && (error.kind() == ErrorKind::timeout || error.kind() == ErrorKind::vendor);
    return text::concat(error.what(), is_links_fault ? link_remedy : "");
  }
}

/// Side by side, so that several hung links take no longer than one.
void run_checks(std::vector<HealthCheck> checks, std::chrono::nanoseconds timeout,
                std::vector<HealthCheck>& results) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::vector<std::future<std::string>> problems;
  for (const HealthCheck& check : checks) {
    std::packaged_task task([check, timeout] { return find_problem(check, timeout); });
    problems.push_back(task.get_future());
    std::thread(std::move(task)).detach();
  }
  for (std::size_t i = 0; i < checks.size(); ++i) {
    checks[i].problem =
        problems[i].wait_until(deadline) == std::future_status::ready
            ? problems[i].get()
            : "no answer within " + detail::format_duration(timeout) +
                  "; the device or its driver may have hung, so read the kernel's log with dmesg";
    results.push_back(std::move(checks[i]));
  }
}

}  // namespace

std::vector<HealthCheck> check_health(const std::vector<Device>& devices, std::chrono::nanoseconds timeout) {
  timeout = detail::usable_timeout(timeout);
  std::vector<HealthCheck> checks;
  std::vector<HealthCheck> results;
  for (const Device device : devices) checks.push_back({device, std::nullopt, ""});
  run_checks(std::exchange(checks, {}), timeout, results);

  std::vector<Device> sound;
  for (const HealthCheck& result : results) {
    if (result.problem.empty()) sound.push_back(result.device);
  }
  // In each round, a device is in one link out and one link in.
  for (std::size_t distance = 1; distance < sound.size(); ++distance) {
    for (std::size_t from = 0; from < sound.size(); ++from)
      checks.push_back({sound[from], sound[(from + distance) % sound.size()], ""});
    run_checks(std::exchange(checks, {}), timeout, results);
  }
  return results;
}

}  // namespace polygpu
