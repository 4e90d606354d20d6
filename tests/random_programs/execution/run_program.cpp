#include "execution/run_program.hpp"

#include <polygpu/checker.hpp>
#include <polygpu/link.hpp>
#include <polygpu/memory_pool.hpp>

#include <thread>

#include "common/text.hpp"
#include "execution/executor.hpp"

namespace random_programs {
namespace {

using polygpu::text::concat;

void run_script(const Script& script, Judge& judge, const std::string& name, bool is_alone) {
  Executor executor(judge, name, is_alone);
  for (const Operation& operation : script) executor.perform(operation);
  note(name + ": drop everything");
}

void run_threads(const std::vector<Script>& scripts, Judge& judge) {
  const auto run = [&](std::size_t thread) {
    run_script(scripts[thread], judge, concat("thread ", thread), scripts.size() == 1);
  };
  std::vector<std::jthread> others;
  for (std::size_t thread = 1; thread < scripts.size(); ++thread) others.emplace_back(run, thread);
  run(0);
}

/// Afterwards every failure has been reported, so none excuses a later one.
void wait_for_all_devices(Judge& judge) {
  const auto synchronize = [&](std::size_t device, bool may_throw) {
    note(concat("synchronize device ", device));
    try {
      judge.devices[device].synchronize();
    } catch (const pg::Error& error) {
      judge.examine(error, may_throw);
    }
  };
  for (std::size_t device = 0; device < judge.devices.size(); ++device)
    synchronize(device, judge.anything_at_risk || judge.machine.will_be_lost(device));
  for (const std::size_t device : judge.machine.healthy_devices()) synchronize(device, false);
  judge.anything_at_risk = false;
  judge.arrays_at_risk = false;
}

/// Each pool's figures, with the pools trimmed unless stuck or lost work may keep their blocks.
std::vector<pg::PoolStatistics> measure_pools(const Judge& judge, bool trims) {
  std::vector<pg::PoolStatistics> all;
  for (const pg::Device device : judge.devices) {
    for (const pg::MemoryPool pool : {device.memory_pool(), device.pinned_pool()}) {
      // Trimming an empty pool could start a device that the program should start itself.
      if (trims && pool.statistics().held_bytes != 0) pool.trim();
      all.push_back(pool.statistics());
    }
  }
  return all;
}

void compare_pools(const std::vector<pg::PoolStatistics>& before,
                   const std::vector<pg::PoolStatistics>& after, bool were_trimmed) {
  for (std::size_t pool = 0; pool < before.size(); ++pool) {
    const auto require_same = [&](const char* verb, std::size_t pg::PoolStatistics::* bytes) {
      if (after[pool].*bytes == before[pool].*bytes) return;
      fail(Verdict::memory_kept,
           concat("the ", pool % 2 == 0 ? "memory" : "pinned", " pool of device ", pool / 2, verb,
                  after[pool].*bytes, " bytes, not ", before[pool].*bytes));
    };
    require_same(" uses ", &pg::PoolStatistics::used_bytes);
    if (were_trimmed) require_same(" holds ", &pg::PoolStatistics::held_bytes);
  }
}

void examine_checker_reports(const Fault& fault) {
  for (const pg::checker::Report& report : pg::checker::take_reports()) {
    // A lost device skips its writes, and the work that waits for them runs before it is reported as failed.
    const bool is_explained =
        report.kind == pg::checker::Kind::uninitialized && fault.kind == Fault::Kind::lose;
    if (!is_explained)
      fail(Verdict::checker_report, concat("the checker reports: ", pg::checker::name_of(report.kind)));
  }
}

}  // namespace

void run_program(const RandomProgram& program, const std::vector<pg::Device>& devices, Progress& progress) {
  const Fault& fault = program.machine.fault;
  const bool can_trim = fault.kind != Fault::Kind::lose && fault.kind != Fault::Kind::hang;
  Judge judge(program.machine, devices, progress);
  const std::vector<pg::PoolStatistics> before = measure_pools(judge, can_trim);

  run_threads(program.threads, judge);
  wait_for_all_devices(judge);
  if (!program.health_check.empty()) {
    run_script(program.health_check, judge, "health check", true);
    wait_for_all_devices(judge);
  }

  note("measure the pools");
  compare_pools(before, measure_pools(judge, can_trim), can_trim);
  examine_checker_reports(fault);
  if (fault.is_on_a_link()) {
    const Devices ends = program.machine.devices_at_fault();
    progress.link_was_given_up =
        pg::describe_link(devices[ends[0]], devices[ends[1]]).route == pg::Route::staged;
  }
  ++progress.programs_passed;
}

}  // namespace random_programs
