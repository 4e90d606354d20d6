#include "gpu-info/check/occupancy.hpp"

#include <polygpu/card_status.hpp>
#include <polygpu/monitor.hpp>

#include <unistd.h>

#include <thread>

#include "gpu-info/commands.hpp"
#include "gpu-info/terminal.hpp"

namespace {

// A desktop stays below this.
constexpr double working_percent = 20;
// AMD also lists the processes that have merely counted the devices, as this one has.
constexpr std::size_t least_bytes_of_a_job = std::size_t{16} << 20;
// Utilisation is an average over up to a second, so it outlasts the job before.
constexpr std::chrono::milliseconds time_for_utilization_to_fall{1200};
constexpr std::chrono::milliseconds time_between_readings{100};

std::vector<pg::GpuProcess> jobs_on(pg::Device device) {
  std::vector<pg::GpuProcess> jobs = pg::list_processes(device).value_or(std::vector<pg::GpuProcess>());
  std::erase_if(jobs, [](const pg::GpuProcess& process) {
    const bool is_small =
        !is_simulated() && process.memory_bytes && *process.memory_bytes < least_bytes_of_a_job;
    return process.is_graphics || (is_small && process.id != getpid());
  });
  return jobs;
}

bool is_this_process(const pg::GpuProcess& process) { return process.id == getpid(); }

std::string describe_jobs(const std::vector<pg::GpuProcess>& jobs) {
  std::vector<std::string> parts;
  for (const pg::GpuProcess& job : jobs) {
    if (is_this_process(job)) continue;
    parts.push_back("process " + std::to_string(job.id) + (job.name.empty() ? "" : " (" + job.name + ")") +
                    (job.memory_bytes ? " has " + format_size(job.memory_bytes) + " of it" : " has it"));
  }
  return joined(parts);
}

}  // namespace

Occupancy find_occupancy(pg::Device device) {
  std::vector<pg::GpuProcess> jobs = jobs_on(device);
  std::erase_if(jobs, is_this_process);
  std::optional<double> percent = pg::read_sensors(device).utilization_percent;
  const auto in_use = [&] { return "it is " + format_number(percent, 0, "%") + " in use"; };
  if (!jobs.empty()) {
    if (percent == 0) return {Occupancy::State::held, describe_jobs(jobs)};
    return {Occupancy::State::working, describe_jobs(jobs) + (percent ? ", and " + in_use() : "")};
  }
  const auto deadline = std::chrono::steady_clock::now() + time_for_utilization_to_fall;
  while (percent >= working_percent) {
    if (std::chrono::steady_clock::now() > deadline)
      return {Occupancy::State::working, in_use() + ", by a process that the driver does not show here"};
    std::this_thread::sleep_for(time_between_readings);
    percent = pg::read_sensors(device).utilization_percent;
  }
  return {};
}

Occupancy find_newcomers(pg::Device device) {
  const std::vector<pg::GpuProcess> jobs = jobs_on(device);
  if (jobs.size() <= 1) return {};
  return {Occupancy::State::held, describe_jobs(jobs) + ", since this check began"};
}
