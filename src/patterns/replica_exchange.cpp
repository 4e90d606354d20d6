#include <polygpu/copy.hpp>
#include <polygpu/replica_exchange.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {
namespace {

/// One simulated system, on one device. It moves from rung to rung as temperatures are swapped.
struct ReplicaSystem {
  std::size_t id;
  Stream stream;
  DeviceBuffer<std::byte> state;
  PinnedBuffer<double> energy;  ///< NaN until a step has written it.
};

/// One temperature of the ladder, and the system that is at it now.
struct Rung {
  double temperature;
  ReplicaSystem system;
  SwapCount swaps_with_next{};
};

/// A copy of `source`'s state on another stream.
DeviceBuffer<std::byte> copy_state_to(const Stream& stream, const ReplicaSystem& source) {
  DeviceBuffer<std::byte> state({stream, {}}, source.state.size());
  stream.wait(source.stream, {});
  polygpu::copy({stream, {}}, source.state, state);
  return state;
}

/// From 0 up to 1, out of the generator's top 53 bits. Not the standard distribution, whose numbers differ
/// between C++ libraries.
double portable_uniform(std::mt19937_64& random) {
  constexpr int spare_bits = 64 - 53;
  return static_cast<double>(random() >> spare_bits) * 0x1p-53;
}

}  // namespace

/// Owns the rungs, coldest first, with their streams and memory. It starts no thread and has no lock, so it
/// is for one thread at a time.
struct Ladder::State {
  DeviceGroup group;
  std::size_t state_bytes;
  Swap swap;
  std::mt19937_64 random;
  std::vector<Rung> rungs{};
  std::size_t ids = 0;
  std::size_t steps = 0;

  /// Adds a rung on the device that has the fewest, and returns its number.
  std::size_t add(double temperature) {
    if (!(temperature > 0) || std::isinf(temperature))
      reject("replica exchange: a temperature must be positive and finite, not ", temperature);
    const auto above = std::ranges::lower_bound(rungs, temperature, {}, &Rung::temperature);
    if (above != rungs.end() && above->temperature == temperature)
      reject("replica exchange: there is a replica at ", temperature, " already");
    const auto replicas_on = [this](Device device) {
      return std::ranges::count(rungs, device, [](const Rung& rung) { return rung.system.stream.device(); });
    };
    const Stream stream(std::ranges::min(group, {}, replicas_on));
    const StreamAt at(stream, {});
    const std::size_t id = ids++;
    ReplicaSystem system{.id = id, .stream = stream, .state = {at, state_bytes}, .energy = {at, 1}};
    system.energy[0] = NAN;
    if (above != rungs.begin()) std::prev(above)->swaps_with_next = {};
    const auto added = rungs.insert(above, {temperature, std::move(system)});
    return static_cast<std::size_t>(added - rungs.begin());
  }

  void require_rung(std::size_t rung) const {
    if (rung >= rungs.size()) reject("replica exchange: there is no rung ", rung, " among ", rungs.size());
  }

  void swap_systems(ReplicaSystem& one, ReplicaSystem& other) const {
    if (swap == Swap::temperatures) return std::swap(one, other);
    DeviceBuffer<std::byte> for_one = copy_state_to(one.stream, other);
    other.state = copy_state_to(other.stream, one);
    one.state = std::move(for_one);
    std::swap(one.id, other.id);
  }
};

Ladder::Ladder(const DeviceGroup& group, std::size_t state_size, std::size_t element_bytes,
               std::span<const double> temperatures, const ReplicaOptions& options)
    : state_(std::make_unique<State>(
          State{group, state_size * element_bytes, options.swap, std::mt19937_64(options.seed)})) {
  if (temperatures.empty()) reject("replica exchange: it needs at least one temperature");
  if (state_size > SIZE_MAX / 2 / element_bytes)
    reject("replica exchange: a state of ", state_size, " elements overflows the address space");
  for (const double temperature : temperatures) state_->add(temperature);
}

Ladder::Ladder(Ladder&&) noexcept = default;
Ladder& Ladder::operator=(Ladder&&) noexcept = default;
Ladder::~Ladder() = default;

std::size_t Ladder::size() const noexcept { return state_->rungs.size(); }

Replica<std::byte> Ladder::at(std::size_t rung) const {
  state_->require_rung(rung);
  auto& [temperature, system, swaps_with_next] = state_->rungs[rung];
  return {system.id, temperature, system.stream, system.state, system.energy};
}

std::vector<double> Ladder::exchange() {
  auto& rungs = state_->rungs;
  std::vector<double> energies;
  for (Rung& rung : rungs) {
    rung.system.stream.synchronize(SourceLocation{});
    energies.push_back(rung.system.energy[0]);
    rung.system.energy[0] = NAN;
  }
  if (const auto missing = std::ranges::find_if(energies, [](double energy) { return std::isnan(energy); });
      missing != energies.end())
    reject("replica exchange: the energy at rung ", missing - energies.begin(),
           " was not written, or is NaN");

  // Even and odd pairs of neighbours take turns, and each swaps by the Metropolis rule.
  const std::size_t first_cold = state_->steps % 2;
  ++state_->steps;
  for (std::size_t cold = first_cold; cold + 1 < rungs.size(); cold += 2) {
    const double log_acceptance = (1 / rungs[cold].temperature - 1 / rungs[cold + 1].temperature) *
                                  (energies[cold] - energies[cold + 1]);
    const bool is_accepted = portable_uniform(state_->random) < std::exp(log_acceptance);
    ++rungs[cold].swaps_with_next.attempted;
    if (!is_accepted) continue;
    ++rungs[cold].swaps_with_next.accepted;
    state_->swap_systems(rungs[cold].system, rungs[cold + 1].system);
  }
  return energies;
}

std::size_t Ladder::insert(double temperature) {
  const auto& rungs = state_->rungs;
  const std::size_t added = state_->add(temperature);
  const bool is_colder_nearer =
      added + 1 == rungs.size() || (added != 0 && temperature - rungs[added - 1].temperature <=
                                                      rungs[added + 1].temperature - temperature);
  const ReplicaSystem& nearest = rungs[is_colder_nearer ? added - 1 : added + 1].system;
  ReplicaSystem& system = state_->rungs[added].system;
  system.stream.wait(nearest.stream, {});
  polygpu::copy({system.stream, {}}, nearest.state, system.state);
  nearest.stream.wait(system.stream, {});
  return added;
}

void Ladder::erase(std::size_t rung) {
  state_->require_rung(rung);
  auto& rungs = state_->rungs;
  if (rungs.size() == 1) reject("replica exchange: the last replica cannot be erased");
  if (rung != 0) rungs[rung - 1].swaps_with_next = {};
  rungs.erase(rungs.begin() + static_cast<std::ptrdiff_t>(rung));
}

std::vector<SwapCount> Ladder::swaps() const {
  std::vector<SwapCount> counts;
  for (const Rung& rung : std::span(state_->rungs).first(size() - 1)) counts.push_back(rung.swaps_with_next);
  return counts;
}

}  // namespace polygpu::detail
