// The benchmark's own guards, on work that needs no device. No test here depends on how long anything takes.
#include "bench/measure.hpp"

#include <climits>

#include "support.hpp"

namespace {

/// A side whose result is one flag, and which does its work in its first `working_runs` runs alone.
struct FlagWriter {
  int working_runs = INT_MAX;
  int runs = 0;
  bool is_written = true;  // as an earlier run might have left it

  bench::Side side() {
    return {[this] { is_written |= runs++ < working_runs; },
            {[this] { is_written = false; }, [this] { return is_written; }}};
  }
};

}  // namespace

TEST_CASE("a row fails if either side stops doing its work", "[tools]") {
  FlagWriter good;
  CHECK_NOTHROW(bench::measure(good.side(), good.side()));
  for (const int working_runs : {0, 1}) {
    const std::string wrong =
        std::string(" result is wrong ") + (working_runs == 0 ? "before" : "after") + " the timed runs";
    CHECK_THROWS_WITH(bench::measure(FlagWriter{working_runs}.side(), good.side()), "polygpu's" + wrong);
    CHECK_THROWS_WITH(bench::measure(good.side(), FlagWriter{working_runs}.side()), "the baseline's" + wrong);
    CHECK_THROWS_WITH(bench::measure_against_budget(FlagWriter{working_runs}.side(), 1), "polygpu's" + wrong);
  }
  CHECK_THROWS_WITH(bench::measure_against_fastest(good.side(), {{"idle", [] {}}}, good.side().output),
                    "the baseline's result is wrong before the timed runs");
}

TEST_CASE("a row fails if its check cannot", "[tools]") {
  FlagWriter good, unspoiled;
  bench::Side side = unspoiled.side();
  side.output.spoil = [] {};
  CHECK_THROWS_WITH(bench::measure(side, good.side()),
                    "the check of polygpu's result passes a spoiled output");
  CHECK_THROWS_WITH(bench::measure(good.side(), side),
                    "the check of the baseline's result passes a spoiled output");
}
