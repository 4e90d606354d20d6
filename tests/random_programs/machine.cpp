#include "machine.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace random_programs {
namespace {

using polygpu::text::concat;

/// The library's probe of a link makes so many transfers.
constexpr std::size_t transfers_of_a_probe = 2;
/// In seconds. Every program whose link dies sleeps for it, often more than once.
constexpr const char* short_link_timeout = "0.05";

std::string setting_for(const Fault& fault) {
  switch (fault.kind) {
    case Fault::Kind::none: return "";
    case Fault::Kind::lose: return concat(",lose=", fault.gpu, '@', fault.when);
    case Fault::Kind::hang: return concat(",hang=", fault.gpu, ':', fault.peer, '@', fault.when);
    case Fault::Kind::corrupt: return concat(",corrupt=", fault.gpu, ':', fault.peer);
    case Fault::Kind::drop: return concat(",drop=", fault.gpu, ':', fault.peer);
    case Fault::Kind::fail_one_allocation: return concat(",fail_alloc=", fault.when);
    case Fault::Kind::fail_allocations: return concat(",fail_alloc=", fault.when, '+');
  }
  return "";
}

/// From 1 to `most`, and more often small.
std::size_t early_moment(Dice& dice, std::size_t most) { return dice.between(1, dice.between(1, most)); }

}  // namespace

Fault Fault::sooner() const {
  Fault changed = *this;
  if (when > (kind == Kind::hang ? transfers_of_a_probe : 1)) --changed.when;
  return changed;
}

Devices Machine::healthy_devices() const {
  Devices healthy;
  for (std::size_t device = 0; device < devices(); ++device) {
    if (!will_be_lost(device)) healthy.push_back(device);
  }
  return healthy;
}

Devices Machine::devices_at_fault() const {
  if (fault.is_on_a_link()) return {fault.gpu * partitions, fault.peer * partitions};
  if (fault.kind == Fault::Kind::lose) return {fault.gpu * partitions};
  return {};
}

std::vector<std::pair<std::string, std::string>> Machine::variables() const {
  if (simulated.empty()) return {};
  std::vector<std::pair<std::string, std::string>> all{{"POLYGPU_SIM", simulated + setting_for(fault)}};
  if (partitions > 1) all.emplace_back("POLYGPU_PARTITIONS", concat(partitions));
  if (!peer_access) all.emplace_back("POLYGPU_PEER", "off");
  if (fault.kind == Fault::Kind::hang) all.emplace_back("POLYGPU_LINK_TIMEOUT", short_link_timeout);
  return all;
}

Machine choose_simulated_machine(Dice& dice, std::size_t steps) {
  using enum Fault::Kind;
  Machine machine;
  Fault& fault = machine.fault;
  fault.kind = dice.one_of({none, none, none, lose, lose, lose, lose, lose, hang, hang, hang, hang, corrupt,
                            drop, fail_one_allocation, fail_allocations});

  // A fault on a link needs a link that is used.
  const bool needs_link = fault.is_on_a_link();
  const std::string peers =
      needs_link ? dice.one_of({"all", "pairs"}) : dice.one_of({"all", "all", "all", "pairs", "none"});
  machine.peer_access = needs_link || dice.percent(95);
  machine.partitions = dice.percent(10) ? dice.between(2, 3) : 1;
  machine.gpus =
      machine.partitions > 1 ? dice.between(1, 2) : dice.one_of<std::size_t>({1, 2, 2, 2, 3, 3, 3, 4, 4, 5});
  // With pairs and a third GPU, staged copies can be stuck behind the link.
  if (needs_link)
    machine.gpus = std::max<std::size_t>(machine.gpus, peers == "pairs" && machine.partitions == 1 ? 3 : 2);

  machine.simulated = concat("devices=", machine.gpus, ",peer=", peers);
  machine.simulated += concat(",vendor=", dice.one_of({"nvidia", "amd"}));
  for (std::size_t gpu = 0; gpu < machine.gpus; ++gpu)
    machine.simulated += concat(gpu == 0 ? ",warp=" : "/", dice.one_of({32, 64}));
  machine.simulated += concat(",schedule=", dice.one_of({"threads", "lazy", "random"}));
  machine.simulated += concat(",seed=", dice.between(1, 1000));

  if (needs_link) {
    // With `pairs`, 0 is linked to 1 and 2 to 3.
    fault.gpu = dice.below(machine.gpus / 2 * 2);
    fault.peer =
        peers == "pairs" ? fault.gpu ^ 1U : (fault.gpu + dice.between(1, machine.gpus - 1)) % machine.gpus;
    if (fault.kind == hang && dice.percent(90)) fault.when = transfers_of_a_probe + early_moment(dice, 4) - 1;
  } else if (fault.kind == lose) {
    fault.gpu = dice.below(machine.gpus);
    fault.when = early_moment(dice, 3 * steps);
  } else if (fault.kind != none) {
    fault.when = dice.between(1, 2 * steps);
  }
  return machine;
}

}  // namespace random_programs
