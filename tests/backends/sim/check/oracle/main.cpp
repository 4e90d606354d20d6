// checker-oracle COUNT [FIRST_SEED]: the checker and the model must agree on that many programs.
//
// One race would hide another, so each seed's program is run again with its races taken out, and then with
// single steps put back. So most programs are one step away from the opposite verdict.
#include <polygpu/checker.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "program.hpp"

namespace oracle {

unsigned peek(const unsigned* flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }
Step read_step(const Step* steps, unsigned number) { return steps[number]; }
void observe(unsigned* observations, unsigned number, unsigned value) { observations[number] = value; }

namespace {

namespace checker = polygpu::checker;

constexpr std::size_t steps_to_put_back = 3;

struct Tally {
  unsigned programs = 0, racy = 0, clean_by_flags = 0, disagreements = 0;
};

/// Whether the report is of a race on a byte where the model has one.
bool is_true(const checker::Report& report, const Program& program, const Judgement& judgement) {
  if (report.kind != checker::Kind::race) return false;
  const std::string label = "memory: byte ";
  const auto byte = std::stoul(report.text.substr(report.text.find(label) + label.size()));
  const bool is_shared = report.text.find("bytes of shared memory") != std::string::npos;
  const auto touches = [&](unsigned number) {
    const Step& step = program.steps[number];
    return step.is_shared == is_shared && byte >= step.offset && byte < step.offset + step.bytes;
  };
  return std::ranges::any_of(judgement.races,
                             [&](Race race) { return touches(race.one) && touches(race.other); });
}

void print(const Program& program, const Observations& seen) {
  for (const Kernel& kernel : program.kernels) {
    std::printf("  a kernel of %u threads, with blocks from steps", kernel.threads);
    for (unsigned block = 0; block < kernel.blocks; ++block) std::printf(" %u", kernel.scripts[block].first);
    std::puts("");
  }
  for (unsigned number = 0; number < program.steps.size(); ++number) {
    const Step& step = program.steps[number];
    if (step.action == Action::nothing) continue;
    std::printf("  %u: action %d, thread %d, mask %x, scope %d, %s %u+%u, stream %u (%u), found %u\n", number,
                static_cast<int>(step.action), static_cast<int>(step.thread), step.mask,
                static_cast<int>(step.scope), step.is_shared ? "shared" : "global", step.offset, step.bytes,
                step.stream, step.kernel_or_event, seen[number]);
  }
}

/// Runs the program, compares the verdicts, and returns the model's races.
std::vector<Race> compare(const Program& program, unsigned seed, Tally& tally) {
  const Observations seen = run(program);
  const Judgement judgement = judge(program, seen);
  const std::vector<checker::Report> reports = checker::take_reports();
  ++tally.programs;
  tally.racy += judgement.races.empty() ? 0 : 1;
  tally.clean_by_flags += judgement.races.empty() && judgement.counts_on_flags ? 1 : 0;

  const auto untrue =
      std::ranges::find_if(reports, [&](const auto& report) { return !is_true(report, program, judgement); });
  if (untrue != reports.end()) {
    std::printf("seed %u: a false report:\n%s", seed, untrue->text.c_str());
  } else if (reports.empty() && !judgement.races.empty()) {
    std::printf("seed %u: steps %u and %u race unreported\n", seed, judgement.races[0].one,
                judgement.races[0].other);
  } else {
    return judgement.races;
  }
  if (++tally.disagreements == 1) print(program, seen);
  return judgement.races;
}

/// Takes out one step of each race, a plain one if there is a choice, and adds their numbers to `removed`.
void remove_races(Program& program, const std::vector<Race>& races, std::mt19937& random,
                  std::vector<unsigned>& removed) {
  for (auto [one, other] : races) {
    if (random() % 2 == 0) std::swap(one, other);
    const auto action_of = [&](unsigned number) { return program.steps[number].action; };
    if (action_of(one) == Action::nothing || action_of(other) == Action::nothing) continue;
    const unsigned victim = action_of(one) <= Action::write ? one : other;
    program.steps[victim].action = Action::nothing;
    removed.push_back(victim);
  }
}

void try_seed(unsigned seed, Tally& tally) {
  std::mt19937 random(seed);
  const Program whole = generate(random);
  Program program = whole;
  std::vector<unsigned> removed;
  for (auto races = compare(program, seed, tally); !races.empty(); races = compare(program, seed, tally))
    remove_races(program, races, random, removed);

  std::ranges::shuffle(removed, random);
  removed.resize(std::min(removed.size(), steps_to_put_back));
  for (const unsigned number : removed) {
    program.steps[number] = whole.steps[number];
    if (!compare(program, seed, tally).empty()) program.steps[number].action = Action::nothing;
  }
}

}  // namespace
}  // namespace oracle

int main(int argc, char** argv) {
  if (argc < 2 || std::freopen("/dev/null", "w", stderr) == nullptr) return 2;
  const auto count = static_cast<unsigned>(std::stoul(argv[1]));
  // The model must know which write each store replaced, so only one stream may run at a time.
  setenv("POLYGPU_SIM", "devices=2,schedule=random", 1);
  oracle::Tally tally;
  auto seed = static_cast<unsigned>(argc > 2 ? std::stoul(argv[2]) : 0);
  while (tally.programs < count) oracle::try_seed(seed++, tally);
  std::printf("%u programs: %u with races, %u right only by their flags; %u disagreements\n", tally.programs,
              tally.racy, tally.clean_by_flags, tally.disagreements);
  // A generator that has lost its variety would prove little.
  const bool is_varied =
      tally.racy > count / 4 && tally.programs - tally.racy > count / 8 && tally.clean_by_flags > count / 20;
  return tally.disagreements == 0 && is_varied ? EXIT_SUCCESS : EXIT_FAILURE;
}
