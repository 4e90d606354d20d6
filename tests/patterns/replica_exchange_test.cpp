#include "support.hpp"

namespace {

/// A replica's state is its energy.
void report_energy(const pg::Replica<double>& replica) {
  pg::copy(replica.stream, replica.state, replica.energy);
}

pg::ReplicaExchange<double> ladder(const std::vector<double>& temperatures,
                                   const std::vector<double>& energies,
                                   pg::Swap swap = pg::Swap::temperatures) {
  pg::ReplicaExchange<double> replicas(pg::DeviceGroup::all(), 1, temperatures, {.swap = swap});
  for (std::size_t rung = 0; rung < replicas.size(); ++rung)
    pg::fill(replicas[rung].stream, replicas[rung].state, energies[rung]);
  return replicas;
}

}  // namespace

TEST_CASE("low energies sink to the cold end, by either kind of swap", "[patterns][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto swap = GENERATE(pg::Swap::temperatures, pg::Swap::states);
  auto replicas = ladder({1, 2, 3, 4}, {4e6, 3e6, 2e6, 1e6}, swap);
  const pg::Stream coldest = replicas[0].stream;
  for (int step = 0; step < 4; ++step) replicas.step(report_energy);
  CHECK(replicas.step(report_energy) == std::vector{1e6, 2e6, 3e6, 4e6});
  CHECK(replicas[0].id == 3);
  CHECK((replicas[0].stream == coldest) == (swap == pg::Swap::states));

  CHECK(replicas.insert(2.9) == 2);
  replicas.erase(0);
  CHECK(replicas.swaps()[0].attempted == 0);
  CHECK(replicas.step(report_energy) == std::vector{2e6, 3e6, 3e6, 4e6});
}

TEST_CASE("swaps are accepted at the Metropolis rate", "[patterns]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  // Up with a chance of p = 1/2, and always back: 2p / (1 + p) of all attempts succeed.
  auto replicas = ladder({1, 2}, {0, 2 * std::log(2.0)});
  for (int step = 0; step < 3000; ++step) replicas.step(report_energy);
  CHECK(replicas.swaps()[0].attempted == 1500);
  CHECK(std::abs(replicas.swaps()[0].rate() - 2.0 / 3) < 0.05);
}

TEST_CASE("a ladder refuses what makes no sense", "[patterns]") {
  NEEDS_DEVICES(1);
  auto replicas = ladder({1}, {0});
  CHECK_FAILS(invalid_argument, "positive", replicas.insert(0));
  CHECK_FAILS(invalid_argument, "already", replicas.insert(1));
  CHECK_FAILS(invalid_argument, "the last replica", replicas.erase(0));
  CHECK_FAILS(invalid_argument, "no rung 1", replicas[1]);
  CHECK_FAILS(invalid_argument, "was not written", replicas.step([](const pg::Replica<double>&) {}));
}
