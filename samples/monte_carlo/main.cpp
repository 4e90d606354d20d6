// Prices a call option with tasks of uneven size, which idle devices steal. Each path has its own random
// numbers and the sums have a fixed order, so the bits do not depend on how many devices there are.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <cmath>
#include <numeric>

#include "common/program.hpp"
#include "counter_random.hpp"

namespace pg = polygpu;

namespace {

// The option, which runs for one year.
constexpr double spot = 100;
constexpr double strike = 105;
constexpr double rate = 0.03;
constexpr double volatility = 0.25;

constexpr std::size_t min_paths = 1000;
constexpr std::size_t max_paths = 100'000'000'000;
constexpr std::size_t paths_per_thread = 64;
constexpr double allowed_standard_errors = 5;
constexpr double two_pi = 6.283185307179586;

struct Sums {
  double payoffs = 0;
  double squares = 0;
};

/// A standard normal number from two uniform ones, by the Box-Muller transform.
POLYGPU_DEVICE double random_normal(std::uint64_t seed, std::size_t path) {
  const double radius = sqrt(-2 * log(random_uniform(seed, 2 * path)));
  const double angle = two_pi * random_uniform(seed, 2 * path + 1);
  return radius * cos(angle);
}

POLYGPU_DEVICE double discounted_payoff(std::uint64_t seed, std::size_t path) {
  const double final_price =
      spot * exp(rate - volatility * volatility / 2 + volatility * random_normal(seed, path));
  return exp(-rate) * fmax(final_price - strike, 0.0);
}

Sums add(Sums one, Sums other) { return {one.payoffs + other.payoffs, one.squares + other.squares}; }

/// One task. Each thread writes its sums straight into pinned host memory, so there is nothing to copy back.
Sums simulate(const pg::Stream& stream, std::uint64_t seed, pg::Range paths) {
  pg::PinnedBuffer<Sums> sums(stream, pg::divide_up(paths.size(), paths_per_thread));
  pg::parallel_for(
      stream, sums.size(), [seed, paths, results = sums.data()] POLYGPU_DEVICE(std::size_t thread) {
        Sums own;
        const std::size_t first = paths.begin + thread * paths_per_thread;
        for (std::size_t path = first; path < first + paths_per_thread && path < paths.end; ++path) {
          const double payoff = discounted_payoff(seed, path);
          own.payoffs += payoff;
          own.squares += payoff * payoff;
        }
        results[thread] = own;
      });
  stream.synchronize();
  return std::accumulate(sums.begin(), sums.end(), Sums{}, add);
}

/// The sizes run from 1 to 7 units and start again. They are uneven on purpose, to give the scheduler
/// something to balance, and they depend on `paths` alone.
std::vector<pg::Range> split_into_tasks(std::size_t paths) {
  constexpr std::size_t min_units = 200;
  constexpr std::size_t max_paths_per_unit = std::size_t{1} << 22;
  constexpr std::size_t max_units_per_task = 7;
  const std::size_t unit = std::min(paths / min_units, max_paths_per_unit);
  std::vector<pg::Range> tasks;
  for (std::size_t begin = 0; begin < paths; begin = tasks.back().end) {
    const std::size_t units = 1 + tasks.size() % max_units_per_task;
    tasks.push_back({begin, std::min(paths, begin + units * unit)});
  }
  return tasks;
}

double black_scholes() {
  const auto normal_below = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
  const double d1 = (std::log(spot / strike) + rate + volatility * volatility / 2) / volatility;
  return spot * normal_below(d1) - strike * std::exp(-rate) * normal_below(d1 - volatility);
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t paths = 1'000'000;
  std::size_t seed = 1;
  pg::SchedulerOptions options;
  Program program("monte_carlo",
                  "Prices a call option by simulation, and checks it against Black and Scholes's formula.");
  program.option("--paths", paths, "From 1000 to 10^11 (default: 1000000)");
  program.option("--seed", seed, "Default: 1");
  program.scheduling_option(options.policy);
  return program.run(argc, argv, [&] {
    if (paths < min_paths || paths > max_paths) throw UsageError("--paths must be from 1000 to 10^11");
    pg::Scheduler scheduler(program.group(), options);
    std::vector<std::future<Sums>> results;
    for (const pg::Range part : split_into_tasks(paths)) {
      const auto task = [=](const pg::Stream& stream) { return simulate(stream, seed, part); };
      // A repeatable task runs again on another device if its own is lost.
      results.push_back(scheduler.submit(task, {.repeatable = true}));
    }
    Sums total;
    for (auto& result : results) total = add(total, result.get());

    const auto count = static_cast<double>(paths);
    const double price = total.payoffs / count;
    const double standard_error = std::sqrt((total.squares / count - price * price) / count);
    program.report({{"price", price},
                    {"standard_error", standard_error},
                    {"black_scholes", black_scholes()},
                    {"tasks_per_device", tasks_per_device(scheduler)}});
    const bool agrees = std::abs(price - black_scholes()) < allowed_standard_errors * standard_error;
    if (!agrees) throw std::runtime_error("the price is more than five standard errors from the formula's");
    return 0;
  });
}
