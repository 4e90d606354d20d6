// How a row is measured: ours and its baseline run in one process, and both results are checked.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

struct Timing {
  double median_seconds = 0;
  double spread = 0;  ///< The distance between the quartiles, over the median.
};

struct Measurement {
  Timing ours;
  Timing baseline;
  std::vector<std::pair<std::string, double>> figures{};  ///< Whatever else the row has found, by name.

  [[nodiscard]] double speedup() const { return baseline.median_seconds / ours.median_seconds; }
};

/// Returns when its work has finished.
using Work = std::function<void()>;

/// What a run leaves behind. A row fails unless is_right() is false after spoil(), and true after one run
/// more.
struct Output {
  Work spoil;
  std::function<bool()> is_right;
};

/// Ours, or the baseline.
struct Side {
  Work run;
  Output output;
  Work prepare = [] {};  ///< Before each run, and not timed: for work that uses up its input.
};

/// One way of writing a baseline, such as with a certain chunk size.
struct Variant {
  std::string name;
  Work run;
};

struct Schedule {
  int rounds = 15;           ///< How often each side is timed, at least.
  double calls_per_run = 1;  ///< The times are for one call.
  /// If 0, the sides take turns. Otherwise each runs alone for this long, so that a side which draws more
  /// power gets no rest while the other runs.
  std::chrono::duration<double> back_to_back{0};
};

/// Checks a run of each side before the timed runs and another after them. Throws if a result is wrong.
Measurement measure(const Side& ours, const Side& baseline, const Schedule& schedule = {});

/// Tries each variant, and then measures against the fastest afresh. The trials' times become the figures
/// "seconds_with_<name>".
Measurement measure_against_fastest(const Side& ours, const std::vector<Variant>& variants,
                                    const Output& variants_output, const Schedule& schedule = {});

/// For a cost that has no baseline to run. The time allowed stands in its place.
Measurement measure_against_budget(const Side& ours, double seconds, const Schedule& schedule = {});

}  // namespace bench
