#include "measure.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_of(const Work& work) {
  const auto start = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double seconds_of(const Side& side) {
  side.prepare();
  return seconds_of(side.run);
}

Timing summarize(std::vector<double> seconds, const Schedule& schedule) {
  std::ranges::sort(seconds);
  const std::size_t quarter = seconds.size() / 4;
  const double median = seconds[seconds.size() / 2];
  return {median / schedule.calls_per_run,
          (seconds[seconds.size() - 1 - quarter] - seconds[quarter]) / median};
}

Timing time_alone(const Side& side, const Schedule& schedule) {
  std::vector<double> seconds;
  const auto start = Clock::now();
  while (std::ssize(seconds) < schedule.rounds || Clock::now() - start < schedule.back_to_back)
    seconds.push_back(seconds_of(side));
  return summarize(seconds, schedule);
}

Measurement time_both(const Side& ours, const Side& baseline, const Schedule& schedule) {
  if (schedule.back_to_back.count() > 0) return {time_alone(ours, schedule), time_alone(baseline, schedule)};
  std::vector<double> our_seconds;
  std::vector<double> baseline_seconds;
  for (int round = 0; round < schedule.rounds; ++round) {
    baseline_seconds.push_back(seconds_of(baseline));
    our_seconds.push_back(seconds_of(ours));
  }
  return {summarize(our_seconds, schedule), summarize(baseline_seconds, schedule)};
}

/// The only place that looks at a result, so that none is ever credited to a run that did not write it.
void run_and_check(const Side& side, const std::string& whose, const std::string& when) {
  side.output.spoil();
  if (side.output.is_right())
    throw std::runtime_error("the check of " + whose + " result passes a spoiled output");
  side.prepare();
  side.run();
  if (!side.output.is_right())
    throw std::runtime_error(whose + " result is wrong " + when + " the timed runs");
}

}  // namespace

Measurement measure(const Side& ours, const Side& baseline, const Schedule& schedule) {
  // The first checked runs are the warm-up, too.
  run_and_check(baseline, "the baseline's", "before");
  run_and_check(ours, "polygpu's", "before");
  Measurement measured = time_both(ours, baseline, schedule);
  run_and_check(baseline, "the baseline's", "after");
  run_and_check(ours, "polygpu's", "after");
  return measured;
}

Measurement measure_against_fastest(const Side& ours, const std::vector<Variant>& variants,
                                    const Output& variants_output, const Schedule& schedule) {
  // In several passes, so that a slow spell of the machine does not fall on one variant alone.
  constexpr int passes = 3;
  const int runs_per_pass = std::max(1, schedule.rounds / (4 * passes));  // a quarter of the rounds in all
  std::vector<std::vector<double>> seconds(variants.size());
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t i = 0; i < variants.size(); ++i) {
      variants[i].run();  // the warm-up
      for (int run = 0; run < runs_per_pass; ++run) seconds[i].push_back(seconds_of(variants[i].run));
    }
  }
  std::vector<std::pair<std::string, double>> trials;
  for (std::size_t i = 0; i < variants.size(); ++i)
    trials.emplace_back("seconds_with_" + variants[i].name, summarize(seconds[i], schedule).median_seconds);
  const auto fastest = std::ranges::min_element(trials, {}, [](const auto& figure) { return figure.second; });
  const Variant& chosen = variants.at(static_cast<std::size_t>(fastest - trials.begin()));
  Measurement measured = measure(ours, {chosen.run, variants_output}, schedule);
  measured.figures = std::move(trials);
  return measured;
}

Measurement measure_against_budget(const Side& ours, double seconds, const Schedule& schedule) {
  run_and_check(ours, "polygpu's", "before");
  const Timing timing = time_alone(ours, schedule);
  run_and_check(ours, "polygpu's", "after");
  return {timing, {seconds, 0}};
}

}  // namespace bench
