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

// For one year.
constexpr double spot = 100, strike = 105, rate = 0.03, volatility = 0.25;
constexpr std::size_t paths_per_thread = 64;

struct Sums {
  double payoffs = 0;
  double squares = 0;
};

POLYGPU_DEVICE double discounted_payoff(std::uint64_t seed, std::size_t path) {
  const double normal = sqrt(-2 * log(random_uniform(seed, 2 * path))) *
                        cos(6.283185307179586 * random_uniform(seed, 2 * path + 1));
  return exp(-rate) *
         fmax(spot * exp(rate - volatility * volatility / 2 + volatility * normal) - strike, 0.0);
}

Sums add(Sums one, Sums other) { return {one.payoffs + other.payoffs, one.squares + other.squares}; }

Sums simulate(const pg::Stream& stream, std::uint64_t seed, pg::Range paths) {
  pg::PinnedBuffer<Sums> sums(stream, pg::divide_up(paths.size(), paths_per_thread));
  pg::parallel_for(
      stream, sums.size(), [seed, paths, results = sums.data()] POLYGPU_DEVICE(std::size_t thread) {
        Sums own;
        const std::size_t first = paths.begin + thread * paths_per_thread;
        for (std::size_t path = first; path < first + paths_per_thread && path < paths.end; ++path) {
          const double payoff = discounted_payoff(seed, path);
          own = {own.payoffs + payoff, own.squares + payoff * payoff};
        }
        results[thread] = own;
      });
  stream.synchronize();
  return std::accumulate(sums.begin(), sums.end(), Sums{}, add);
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
    if (paths < 1000 || paths > 100'000'000'000) throw UsageError("--paths must be from 1000 to 10^11");
    pg::Scheduler scheduler(program.group(), options);
    std::vector<std::future<Sums>> results;
    for (pg::Range part; part.end < paths;) {
      part = {part.end, std::min(paths, part.end + std::min<std::size_t>(paths / 200, 1 << 22) *
                                                       (1 + results.size() % 7))};
      results.push_back(scheduler.submit(
          [=](const pg::Stream& stream) { return simulate(stream, seed, part); }, {.repeatable = true}));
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
    if (!(std::abs(price - black_scholes()) < 5 * standard_error))
      throw std::runtime_error("the price is more than five standard errors from the formula's");
    return 0;
  });
}
