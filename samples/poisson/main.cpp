// Poisson's equation in a cube, on all devices or on all ranks of an mpiexec. The right side is made from a
// known solution, against which the answer is checked. A run can save its state, and go on from it on other
// devices.
#include <polygpu/array_algorithms/reduce.hpp>

#include <cmath>
#include <optional>

#include "common/progress.hpp"
#include "conjugate_gradients.hpp"
#include "ranks.hpp"

namespace {

constexpr std::size_t max_size = 4096;
/// The host looks at the residual after so many iterations, which are one graph.
constexpr std::size_t iterations_per_look = 10;
constexpr double wanted_residual = 1e-9;
constexpr double allowed_error = 1e-6;

struct Options {
  std::size_t size = 48;
  std::size_t max_iterations = 100'000;
  std::string save;
  std::string restart;
};

/// A product of three parabolas, whose differences on the grid are exact. Its peak is 1.
struct KnownSolution {
  [[nodiscard]] POLYGPU_DEVICE double parabola(std::int64_t coordinate) const {
    const double place = static_cast<double>(coordinate + 1) * spacing;
    return 4 * place * (1 - place);
  }
  [[nodiscard]] POLYGPU_DEVICE double at(const pg::Point<3>& point) const {
    return parabola(point[0]) * parabola(point[1]) * parabola(point[2]);
  }
  [[nodiscard]] POLYGPU_DEVICE double laplacian_at(const pg::Point<3>& point) const {
    const double z = parabola(point[0]), y = parabola(point[1]), x = parabola(point[2]);
    return 8 * spacing * spacing * (y * x + z * x + z * y);
  }

  double spacing;
};

/// Returns the right side's norm.
double set_right_side(Field& b, KnownSolution known) {
  pg::DeviceScalar<double> squares(b);
  pg::for_each_point(pg::point_index, pg::writing(b), pg::sum_into(squares),
                     [known] POLYGPU_DEVICE(const pg::Point<3>& point, double& b_i, double& sum) {
                       b_i = known.laplacian_at(point);
                       sum += b_i * b_i;
                     });
  return std::sqrt(squares.value());
}

double largest_error(const Field& x, KnownSolution known) {
  Field errors = Field::like(x);
  pg::for_each_point(pg::point_index, x, pg::writing(errors),
                     [known] POLYGPU_DEVICE(const pg::Point<3>& point, double x_i, double& error) {
                       error = std::abs(x_i - known.at(point));
                     });
  return pg::max_element(errors).value().value;
}

int solve(const Program& program, const Options& options, const pg::Communicator& ranks) {
  const bool is_first = ranks.rank() == 0;
  const std::size_t n = options.size;
  Field x(ranks, pg::NdShape(n, n, n).with_halo(1).cut_along({0, 1}));
  Field b = Field::like(x);
  const KnownSolution known{1.0 / static_cast<double>(n + 1)};
  const double norm = set_right_side(b, known);
  if (!options.restart.empty()) x.load(options.restart);
  if (!options.save.empty()) pg::require_writable(options.save);

  ConjugateGradients solver{x, b};
  solver.start();
  pg::Recording iteration(x.group(), [&] { solver.iterate(); },
                          {.swaps = {{solver.rr, solver.next_rr}}, .steps_per_graph = iterations_per_look});
  const auto residual = [&] { return std::sqrt(solver.rr.value()) / norm; };
  std::size_t iterations = 0;
  std::optional<Progress> progress(std::in_place, "solving");
  double reached = residual();
  if (!std::isfinite(reached))
    throw std::runtime_error(options.restart + " holds values that are not finite, or too large");
  while (reached > wanted_residual && iterations < options.max_iterations) {
    const std::size_t more = std::min(iterations_per_look, options.max_iterations - iterations);
    iteration.replay(more);
    iterations += more;
    reached = residual();
    if (is_first) progress->show(std::clamp(std::log(reached) / std::log(wanted_residual), 0.0, 1.0));
  }
  progress.reset();
  if (!options.save.empty()) x.save(options.save);

  // Even a run that has stopped early can be checked: its residual, computed afresh, is the one that it has
  // tracked.
  solver.start();
  const bool has_converged = reached <= wanted_residual;
  const double error = largest_error(x, known);
  if (!(std::abs(residual() - reached) <= wanted_residual + allowed_error * reached))
    throw std::runtime_error("the true residual is not the one that the iterations tracked");
  if (has_converged && !(error < allowed_error))
    throw std::runtime_error("the answer is not the known solution");
  if (is_first) {
    program.report({{"ranks", ranks.size()},
                    {"recorded", iteration.is_graph()},
                    {"iterations", iterations},
                    {"converged", has_converged},
                    {"residual", reached},
                    {"error", error}});
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  Program program("poisson",
                  "Solves Poisson's equation in a cube by conjugate gradients, and checks the answer.");
  program.option("--size", options.size, "The cube's side, up to 4096 (default: 48)");
  program.option("--iterations", options.max_iterations, "Stop after so many, even short of the answer");
  program.option("--save", options.save, "Write the solution so far to this .npy file");
  program.option("--restart", options.restart, "Go on from a file that --save wrote for the same size");
  return run_on_ranks(program, argc, argv, {}, [&](const pg::Communicator* launched) {
    if (options.size < 1 || options.size > max_size) throw UsageError("--size must be from 1 to 4096");
    if (launched != nullptr) return solve(program, options, *launched);
    return solve(program, options, pg::Communicator(program.group()));
  });
}
