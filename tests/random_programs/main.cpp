// A property test: random programs on random machines with random faults, against a sequential model.
// docs/contributing.md says what it checks, and how to replay a failure.
#include <polygpu/version.hpp>

#include <cstdio>
#include <string>
#include <vector>

#include "common/program.hpp"
#include "common/text.hpp"
#include "search/search.hpp"

namespace random_programs {
namespace {

/// The command that replays a seed, with the variables that shape a given machine.
std::string replay_command(const std::string& path, const SearchOptions& options, const Program& program) {
  if (!options.uses_given_machine) return path;
  std::string command;
  for (const char* name : {"POLYGPU_SIM", "POLYGPU_PARTITIONS", "POLYGPU_PEER", "POLYGPU_DEVICES"}) {
    if (const auto value = polygpu::text::environment(name))
      command += polygpu::text::concat(name, '=', *value, ' ');
  }
  command += path + " --given-machine";
  return program.was_given("--gpu-devices") ? command + " --gpu-devices " + program.device_list() : command;
}

int search_and_report(const SearchOptions& options, const Program& program) {
  if (options.count == 0 || options.jobs == 0 || options.hang_seconds == 0)
    throw UsageError("--count, --jobs and --hang-seconds must be at least 1");
  if (!options.uses_given_machine && (polygpu::backend_name() != "sim" || program.was_given("--gpu-devices")))
    throw UsageError("real GPUs and --gpu-devices need --given-machine");
  if (options.uses_given_machine && (options.shows_programs || program.was_given("--jobs")))
    throw UsageError("--show and --jobs are for simulated machines, not for --given-machine");

  Summary summary;
  if (!options.uses_given_machine) {
    summary = search_simulated_machines(options);
  } else if (const std::size_t devices = count_given_devices(options); devices != 0) {
    summary = search_given_machine(options, devices);
  } else {
    std::puts("skipped: random programs on the given machine: it needs a device");
    return 0;
  }
  std::vector<Figure> figures{
      {"passed", summary.passed}, {"failed", summary.failed}, {"comparisons", summary.comparisons}};
  for (const auto& [what, programs] : summary.programs_with)
    figures.emplace_back("passed with " + what, programs);
  program.report(figures);
  return summary.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace random_programs

int main(int argc, char** argv) {
  Program program("random-programs",
                  "Runs random programs on faulty machines, and compares them with a model.");
  random_programs::SearchOptions options;
  program.option("--seed", options.first_seed,
                 "The first program's seed; each further program has the next (1)");
  program.option("--count", options.count, "How many programs to run (200)");
  program.option("--jobs", options.jobs, "How many to run at a time (8)");
  program.option("--hang-seconds", options.hang_seconds, "When a program counts as hung (30)");
  program.option("--shrink-seconds", options.shrink_seconds, "How long to shrink a program that fails (60)");
  program.flag("--keep-going", options.keeps_going, "Go on after a failure");
  program.flag("--show", options.shows_programs, "Print each program and its journal");
  program.flag("--given-machine", options.uses_given_machine,
               "Use the devices that this process has, and no fault, in place of random simulated machines");
  return program.run(argc, argv, [&] {
    options.devices = [&] { return program.chosen_devices(); };
    options.command = random_programs::replay_command(argv[0], options, program);
    return random_programs::search_and_report(options, program);
  });
}
