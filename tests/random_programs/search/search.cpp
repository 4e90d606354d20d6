#include "search/search.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <stdexcept>

#include "common/text.hpp"
#include "execution/run_program.hpp"
#include "generator.hpp"
#include "search/child.hpp"
#include "search/shrinker.hpp"

namespace random_programs {
namespace {

using polygpu::text::concat;

/// While a hang is shrunk, each step that succeeds takes this long.
constexpr std::chrono::seconds simulated_hang_while_shrinking{2};

struct Failure {
  std::size_t seed;
  RandomProgram program;
  Verdict verdict;
  std::string journal;
};

void become(const Machine& machine) {
  if (machine.simulated.empty()) return;
  for (const char* name : {"POLYGPU_DEVICES", "POLYGPU_PARTITIONS", "POLYGPU_PEER", "POLYGPU_LINK_TIMEOUT",
                           "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"})
    unsetenv(name);
  for (const auto& [name, value] : machine.variables()) setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
}

std::function<void(Progress&)> running(const RandomProgram& program, const SearchOptions& options,
                                       std::chrono::seconds time_limit) {
  return [&program, &options, time_limit](Progress& progress) {
    begin_program(time_limit);
    become(program.machine);
    run_program(program, options.devices(), progress);
  };
}

void report(Failure failure, const SearchOptions& options) {
  std::printf("Seed %zu failed with %s. To replay it:\n  %s --seed %zu --count 1\n", failure.seed,
              std::string(to_text(failure.verdict)).c_str(), options.command.c_str(), failure.seed);
  const bool is_quick = failure.verdict == Verdict::hang && !options.uses_given_machine;
  const auto time_limit =
      is_quick ? simulated_hang_while_shrinking : std::chrono::seconds(options.hang_seconds);
  const auto still_fails = [&](const RandomProgram& candidate) {
    Child child(running(candidate, options, time_limit));
    if (child.wait() != failure.verdict) return false;
    failure.journal = child.journal();
    return true;
  };
  if (options.shrink_seconds != 0)
    failure.program = shrink(failure.program, still_fails, std::chrono::seconds(options.shrink_seconds));
  std::printf("\nThe smallest program found that fails so:\n%s\nIts journal:\n%s\n",
              to_text(failure.program).c_str(), failure.journal.c_str());
}

void tally(Summary& summary, const Fault& fault, const Progress& progress) {
  // In the order of Fault::Kind.
  constexpr std::array faults{"no fault", "lose", "hang", "corrupt", "drop", "fail_alloc=N", "fail_alloc=N+"};
  const std::string name = faults.at(static_cast<std::size_t>(fault.kind));
  const auto count_if_met = [&](polygpu::ErrorKind kind, const char* error) {
    if (progress.errors.at(static_cast<std::size_t>(kind)) != 0)
      ++summary.programs_with[concat(name, ", and ", error)];
  };
  summary.passed += progress.programs_passed;
  summary.comparisons += progress.comparisons;
  summary.programs_with[name] += progress.programs_passed;
  count_if_met(polygpu::ErrorKind::device_lost, "device_lost");
  count_if_met(polygpu::ErrorKind::timeout, "timeout");
  count_if_met(polygpu::ErrorKind::unsupported, "unsupported");
  count_if_met(polygpu::ErrorKind::out_of_memory, "out_of_memory");
  if (progress.link_was_given_up) ++summary.programs_with[name + ", and the link given up"];
}

/// A simulated program under way.
struct Job {
  Job(std::size_t its_seed, const SearchOptions& options)
      : seed(its_seed),
        program(generate_for_simulator(seed)),
        child(running(program, options, std::chrono::seconds(options.hang_seconds))) {}

  std::size_t seed;
  RandomProgram program;
  Child child;
};

}  // namespace

std::size_t count_given_devices(const SearchOptions& options) {
  Child child([&](Progress&) {
    const std::size_t count = options.devices().size();
    begin_program(std::chrono::seconds(options.hang_seconds));
    note(concat(count));
  });
  const bool has_passed = child.wait() == Verdict::passed;
  const std::string journal = child.journal();
  const auto count = polygpu::text::to_number<std::size_t>(polygpu::text::trim(journal));
  if (!has_passed || !count) throw std::runtime_error("cannot list the devices: " + journal);
  return *count;
}

Summary search_simulated_machines(const SearchOptions& options) {
  Summary summary;
  std::list<Job> jobs;
  for (std::size_t started = 0; started < options.count || !jobs.empty();) {
    if (started < options.count && jobs.size() < options.jobs) {
      jobs.emplace_back(options.first_seed + started++, options);
      continue;
    }
    const auto ended =
        std::ranges::find(jobs, Child::wait_for_any(), [](const Job& job) { return job.child.id(); });
    const Verdict verdict = ended->child.wait();
    if (options.shows_programs)
      std::printf("Seed %zu:\n%s\n%s\n", ended->seed, to_text(ended->program).c_str(),
                  ended->child.journal().c_str());
    if (verdict == Verdict::passed) {
      tally(summary, ended->program.machine.fault, ended->child.progress());
      jobs.erase(ended);
      continue;
    }
    ++summary.failed;
    const Failure failure{ended->seed, ended->program, verdict, ended->child.journal()};
    jobs.erase(ended);
    if (!options.keeps_going) jobs.clear();
    report(failure, options);
    if (!options.keeps_going) break;
  }
  return summary;
}

// A process takes long to start a GPU, so one child runs all programs up to the first that fails.
Summary search_given_machine(const SearchOptions& options, std::size_t devices) {
  Summary summary;
  const std::size_t end = options.first_seed + options.count;
  for (std::size_t first = options.first_seed; first < end;) {
    Child child([&](Progress& progress) {
      for (std::size_t seed = first; seed < end; ++seed)
        running(generate_for_given_machine(seed, devices), options,
                std::chrono::seconds(options.hang_seconds))(progress);
    });
    const Verdict verdict = child.wait();
    tally(summary, {}, child.progress());
    if (verdict == Verdict::passed) break;
    // A failure at the process's exit is laid to the last program.
    const std::size_t seed = std::min(first + child.progress().programs_passed, end - 1);
    ++summary.failed;
    report({seed, generate_for_given_machine(seed, devices), verdict, child.journal()}, options);
    if (seed != first) std::printf("It came after those from seed %zu on, in the same process.\n\n", first);
    if (!options.keeps_going) break;
    first = seed + 1;
  }
  return summary;
}

}  // namespace random_programs
