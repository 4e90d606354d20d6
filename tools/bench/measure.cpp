#include "measure.hpp"

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Timing summarize(std::vector<double> seconds, double calls) {
  std::ranges::sort(seconds);
  const std::size_t quarter = seconds.size() / 4;
  const double median = seconds[seconds.size() / 2];
  return {median / calls, (seconds[seconds.size() - 1 - quarter] - seconds[quarter]) / median};
}

}  // namespace

Measurement measure(const Contest& contest) {
  // The checked runs are the warm-up, too.
  contest.spoil();
  contest.baseline();
  if (!contest.baseline_is_right()) throw std::runtime_error("the baseline's result is wrong");
  contest.spoil();
  contest.ours();
  if (!contest.ours_is_right()) throw std::runtime_error("polygpu's result is wrong");

  std::vector<double> ours;
  std::vector<double> baseline;
  for (int round = 0; round < contest.rounds; ++round) {
    baseline.push_back(seconds_of(contest.baseline));
    ours.push_back(seconds_of(contest.ours));
  }
  if (!contest.ours_is_right()) throw std::runtime_error("polygpu's result is wrong after the timed runs");
  return {summarize(ours, contest.calls_per_run), summarize(baseline, contest.calls_per_run)};
}

Measurement measure_against_budget(double seconds, Contest contest) {
  contest.baseline = [] {};
  contest.baseline_is_right = [] { return true; };
  return {measure(contest).ours, {seconds, 0}};
}

}  // namespace bench
