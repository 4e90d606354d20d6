// An Ising model at several temperatures by replica exchange, on a lattice small enough to enumerate.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <cmath>
#include <map>

#include "common/program.hpp"
#include "counter_random.hpp"

namespace pg = polygpu;

namespace {

constexpr int side = 4;
constexpr int sites = side * side;
constexpr int sweeps_per_step = 20;
constexpr int moves_per_step = sweeps_per_step * sites;
constexpr std::size_t min_steps = 200;
constexpr double allowed_standard_errors = 6;

/// A bit for each spin.
using Lattice = std::uint32_t;

POLYGPU_HOST_DEVICE bool is_up(Lattice lattice, int site) { return ((lattice >> site) & 1) != 0; }

/// Each pair of neighbours adds -1 if their spins agree, and 1 if not. The lattice wraps round at its edges.
POLYGPU_HOST_DEVICE int energy_of(Lattice lattice) {
  int energy = 0;
  for (int site = 0; site < sites; ++site) {
    const int right = site / side * side + (site + 1) % side;
    const int below = (site + side) % sites;
    energy += is_up(lattice, site) == is_up(lattice, right) ? -1 : 1;
    energy += is_up(lattice, site) == is_up(lattice, below) ? -1 : 1;
  }
  return energy;
}

/// One step of one replica, on one thread: it tries to flip random spins, and leaves the energy for the
/// exchange.
__global__ void metropolis(Lattice* lattice, double* energy, double temperature, std::uint64_t seed) {
  Lattice now = *lattice;
  for (std::uint64_t move = 0; move < moves_per_step; ++move) {
    const std::uint64_t site = random_bits(seed, 2 * move) % sites;
    const Lattice flipped = now ^ (Lattice{1} << site);
    const double acceptance = exp((energy_of(now) - energy_of(flipped)) / temperature);
    if (random_uniform(seed, 2 * move + 1) < acceptance) now = flipped;
  }
  *lattice = now;
  *energy = energy_of(now);
}

struct ExactEnergy {
  double mean, deviation;
};

/// Sums over every state of the lattice, each with its Boltzmann weight.
ExactEnergy enumerate(double temperature) {
  double weights = 0, energies = 0, squares = 0;
  for (Lattice lattice = 0; lattice < Lattice{1} << sites; ++lattice) {
    const double energy = energy_of(lattice);
    const double weight = std::exp(-energy / temperature);
    weights += weight;
    energies += weight * energy;
    squares += weight * energy * energy;
  }
  return {energies / weights, std::sqrt(squares / weights - energies * energies / (weights * weights))};
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t steps = 1000;
  pg::ReplicaOptions options;
  Program program(
      "tempering",
      "Samples an Ising model by replica exchange, and checks its mean energies against enumeration.");
  program.option("--steps", steps, "At least 200 (default: 1000)");
  program.choice<pg::Swap>("--swap", options.swap,
                           {{"temperatures", pg::Swap::temperatures}, {"states", pg::Swap::states}},
                           "What neighbours exchange");
  return program.run(argc, argv, [&] {
    if (steps < min_steps) throw UsageError("--steps must be at least 200");
    const std::vector temperatures{1.8, 2.1, 2.4, 2.8, 3.3, 4.0};
    constexpr std::size_t lattices_per_replica = 1;
    pg::ReplicaExchange<Lattice> replicas(program.group(), lattices_per_replica, temperatures, options);
    for (std::size_t rung = 0; rung < replicas.size(); ++rung)
      pg::fill(replicas[rung].stream, replicas[rung].state, 0);

    std::vector<double> means(replicas.size());
    std::uint64_t seed = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      // step() calls this for each replica, waits for the energies, and then lets neighbours swap.
      const std::vector<double> energies = replicas.step([&](const pg::Replica<Lattice>& replica) {
        ++seed;
        pg::launch(replica.stream, {1, 1}, metropolis, replica.state.data(), replica.energy.data(),
                   replica.temperature, seed);
      });
      for (std::size_t rung = 0; rung < means.size(); ++rung)
        means[rung] += energies[rung] / static_cast<double>(steps);
    }

    std::vector<double> exact, rates;
    bool agrees = true;
    for (std::size_t rung = 0; rung < means.size(); ++rung) {
      const auto [mean, deviation] = enumerate(temperatures[rung]);
      exact.push_back(mean);
      const double standard_error = deviation / std::sqrt(static_cast<double>(steps));
      agrees = agrees && std::abs(means[rung] - mean) < allowed_standard_errors * standard_error;
    }
    for (const pg::SwapCount& swaps : replicas.swaps()) rates.push_back(swaps.rate());
    program.report({{"temperatures", temperatures},
                    {"mean_energies", means},
                    {"exact_energies", exact},
                    {"acceptance_rates", rates}});
    if (!agrees)
      throw std::runtime_error("a mean energy is more than six standard errors from the exact one");
    return 0;
  });
}
