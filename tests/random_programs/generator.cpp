#include "generator.hpp"

#include "choices.hpp"
#include "operations/catalogue.hpp"

namespace random_programs {
namespace {

constexpr std::size_t values_per_mebibyte = (std::size_t{1} << 20) / sizeof(Value);

std::size_t choose_steps(Dice& dice) { return dice.between(6, 30); }

/// Large buffers are slow, and so rare.
std::size_t choose_largest_buffer(Dice& dice) {
  const std::size_t per_thousand = dice.below(1000);
  const std::size_t odd_part = dice.between(1, 300);
  if (per_thousand < 3) return 8 * values_per_mebibyte + odd_part;  // the host's side is staged
  if (per_thousand < 15)
    return dice.between(1, 3) * values_per_mebibyte + odd_part;  // a peer copy has chunks
  return odd_part;
}

/// Each script leaves out some families, so that the others meet more often than in an even mix.
std::vector<const OperationKind*> choose_kinds(Dice& dice) {
  std::vector<const OperationKind*> weighted;
  while (weighted.empty()) {
    for (const Family& family : catalogue()) {
      if (!dice.percent(family.percent_of_scripts)) continue;
      for (const OperationKind& kind : family.kinds) weighted.insert(weighted.end(), kind.weight, &kind);
    }
  }
  return weighted;
}

void add_from_kinds(OperationKind::Adder OperationKind::* adder, std::size_t percent_of_kinds,
                    Choices& choices, Script& script) {
  for (const Family& family : catalogue()) {
    for (const OperationKind& kind : family.kinds) {
      if (kind.*adder != nullptr && choices.dice.percent(percent_of_kinds)) (kind.*adder)(choices, script);
    }
  }
}

RandomProgram generate(Dice& dice, const Machine& machine, std::size_t steps) {
  RandomProgram program{machine, std::vector<Script>(dice.percent(20) ? dice.between(2, 3) : 1), {}};
  for (Script& script : program.threads) {
    Choices choices(dice, machine, choose_largest_buffer(dice));
    const std::vector<const OperationKind*> kinds = choose_kinds(dice);
    while (script.size() < steps / program.threads.size()) dice.one_of(kinds)->add_one(choices, script);
    // The other scripts end by dropping everything while their work is still queued.
    if (dice.percent(90)) add_from_kinds(&OperationKind::add_last_reads, 100, choices, script);
  }
  if (machine.fault.causes_errors() && !machine.healthy_devices().empty()) {
    Choices choices(dice, machine, 1);
    // All of them would take longer than the program itself.
    add_from_kinds(&OperationKind::add_health_checks, 40, choices, program.health_check);
  }
  return program;
}

}  // namespace

RandomProgram generate_for_simulator(std::uint64_t seed) {
  Dice dice(seed);
  const std::size_t steps = choose_steps(dice);
  return generate(dice, choose_simulated_machine(dice, steps), steps);
}

RandomProgram generate_for_given_machine(std::uint64_t seed, std::size_t devices) {
  Dice dice(seed);
  return generate(dice, {.gpus = devices}, choose_steps(dice));
}

}  // namespace random_programs
