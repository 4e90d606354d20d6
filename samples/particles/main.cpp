// Particles wander over a square that wraps round, on all devices or on all ranks of an mpiexec. Each rank
// has a band of its cells. After every step the particles migrate to their ranks and are sorted into their
// cells, as a code with short-range forces needs them.
#include <polygpu/algorithms.hpp>
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>

#include "common/progress.hpp"
#include "ranks.hpp"

namespace pg = polygpu;

namespace {

constexpr std::size_t max_particles = std::size_t{1} << 36;
constexpr std::size_t max_steps = 1'000'000;
constexpr std::uint32_t cells_per_side = 64;
constexpr std::uint32_t cell_count = cells_per_side * cells_per_side;
constexpr std::uint32_t cell_width = UINT32_MAX / cells_per_side + 1;
/// The host follows so many particles of each shard from their start.
constexpr std::size_t followed_per_shard = 1000;

using Cell = std::uint32_t;

/// Its coordinates are integers that wrap round, so that the host can repeat its path exactly.
struct Particle {
  POLYGPU_HOST_DEVICE static Particle at_start(std::uint64_t seed, std::uint64_t id) {
    pg::Random random(seed, id);
    return {id, random.bits(), random.bits()};
  }

  /// The random numbers belong to the particle and the step, and not to the device that it happens to be on.
  POLYGPU_HOST_DEVICE void move(std::uint64_t seed, std::uint32_t step) {
    pg::Random random(seed, id, step);
    x += random.bits() % (2 * cell_width) - cell_width;
    y += random.bits() % (2 * cell_width) - cell_width;
  }

  [[nodiscard]] POLYGPU_HOST_DEVICE Cell cell() const {
    return y / cell_width * cells_per_side + x / cell_width;
  }
  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t rank_among(std::size_t ranks) const {
    return cell() * ranks / cell_count;
  }

  std::uint64_t id;
  std::uint32_t x, y;
};

using Particles = pg::NdArray<Particle>;

struct Options {
  std::size_t particles = 100'000;
  std::size_t steps = 20;
  std::size_t seed = 1;
};

Particles make_particles(const pg::Communicator& ranks, std::size_t count, std::uint64_t seed) {
  Particles particles(ranks, pg::NdShape(count));
  pg::for_each_point(pg::point_index, pg::writing(particles),
                     [seed] POLYGPU_DEVICE(const pg::Point<1>& point, Particle& particle) {
                       particle = Particle::at_start(seed, point.index);
                     });
  return particles;
}

/// Returns each particle's cell.
pg::NdArray<Cell> sort_into_cells(Particles& particles, std::size_t ranks) {
  particles = pg::migrate(
      particles, [ranks] POLYGPU_DEVICE(const Particle& particle) { return particle.rank_among(ranks); });
  auto cells = pg::NdArray<Cell>::like(particles);
  pg::for_each_point(particles, pg::writing(cells),
                     [] POLYGPU_DEVICE(const Particle& particle, Cell& cell) { cell = particle.cell(); });
  pg::sort_by_key(cells, particles);
  return cells;
}

void move_all(Particles& particles, std::uint64_t seed, std::uint32_t step) {
  pg::for_each_point(pg::updating(particles),
                     [=] POLYGPU_DEVICE(Particle & particle) { particle.move(seed, step); });
}

std::vector<std::size_t> count_by_cell(const pg::NdArray<Cell>& cells) {
  const auto counts = pg::histogram(cells, pg::EvenBins<Cell>(0, cell_count, cell_count));
  std::vector<std::size_t> on_host(cell_count);
  pg::copy(counts[0].stream(), counts[0], on_host);
  return on_host;
}

/// If a particle were lost and another doubled, this would change.
std::uint64_t fingerprint_of_ids(const Particles& particles) {
  const auto hash = []
      POLYGPU_DEVICE(const Particle& particle) { return pg::Random(0, particle.id).bits64(); };
  return pg::transform_reduce(std::uint64_t{0}, std::plus<>(), hash, particles).value();
}

void require(bool holds, const char* complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

void check_shard(const std::vector<Particle>& own, std::size_t rank, std::size_t ranks,
                 const std::vector<std::size_t>& counts, const Options& options) {
  require(std::ranges::is_sorted(own, {}, &Particle::cell), "the particles are not sorted by cell");
  for (const Particle& particle : own)
    require(particle.rank_among(ranks) == rank, "a particle is on the wrong rank");
  std::vector<std::size_t> found(cell_count);
  for (const Particle& particle : own) ++found[particle.cell()];
  for (const Particle& particle : own)
    require(found[particle.cell()] == counts[particle.cell()], "a cell's count is wrong");
  for (std::size_t place = 0; place < own.size(); place += own.size() / followed_per_shard + 1) {
    Particle followed = Particle::at_start(options.seed, own[place].id);
    for (std::uint32_t step = 1; step <= options.steps; ++step) followed.move(options.seed, step);
    require(followed.x == own[place].x && followed.y == own[place].y,
            "a particle is not where its path ends");
  }
}

int simulate(const Program& program, const Options& options, const pg::Communicator& ranks) {
  const bool is_first = ranks.rank() == 0;
  Particles particles = make_particles(ranks, options.particles, options.seed);
  const std::uint64_t ids = fingerprint_of_ids(particles);
  pg::NdArray<Cell> cells = sort_into_cells(particles, ranks.size());
  {
    Progress progress("moving");
    for (std::uint32_t step = 1; step <= options.steps; ++step) {
      move_all(particles, options.seed, step);
      cells = sort_into_cells(particles, ranks.size());
      if (is_first) progress.show(step / static_cast<double>(options.steps));
    }
  }

  const std::vector<std::size_t> counts = count_by_cell(cells);
  require(particles.size() == options.particles && fingerprint_of_ids(particles) == ids,
          "particles were lost or doubled");
  for (std::size_t place = 0; const auto& shard : particles.shards()) {
    std::vector<Particle> own(shard.size());
    shard.download(own);
    check_shard(own, ranks.rank(place++), ranks.size(), counts, options);
  }
  const auto fullest = std::ranges::max_element(counts);
  if (is_first) {
    program.report({{"ranks", ranks.size()},
                    {"particles", particles.size()},
                    {"steps", options.steps},
                    {"fullest_cell", static_cast<std::size_t>(fullest - counts.begin())},
                    {"in_fullest_cell", *fullest}});
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  Program program("particles", "Moves particles among cells and devices, and checks where they end.");
  program.option("--particles", options.particles, "Up to 2^36 (default: 100000)");
  program.option("--steps", options.steps, "Up to 1000000 (default: 20)");
  program.option("--seed", options.seed, "Default: 1");
  return run_on_ranks(program, argc, argv, {}, [&](const pg::Communicator* launched) {
    if (options.particles > max_particles) throw UsageError("--particles must be at most 2^36");
    if (options.steps > max_steps) throw UsageError("--steps must be at most 1000000");
    if (launched != nullptr) return simulate(program, options, *launched);
    return simulate(program, options, pg::Communicator(program.group()));
  });
}
