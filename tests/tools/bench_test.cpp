#include "running.hpp"

using test::check_refusal, test::Json, test::json_of;

TEST_CASE("the bench runs or skips every row, and draws its chart", "[tools][slow]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::string bench = test::program("polygpu-bench");
  const test::Finished finished = test::run(bench + " --json --shrink 128");
  const Json json = json_of(finished);
  CHECK(static_cast<std::ptrdiff_t>(json["results"].size() + json["skipped"].size()) ==
        std::ranges::count(test::run(bench + " --list").out, '\n'));
  for (const Json& row : json["skipped"])
    test::report_skipped_part(row["name"].get<std::string>(), row["reason"].get<std::string>());
  for (const Json& result : json["results"])
    CHECK(result["speedup"] ==
          result["baseline_seconds"].get<double>() / result["ours_seconds"].get<double>());

  const test::TemporaryFolder folder;
  CHECK(test::contains(test::run(bench + " --chart '" + folder.write("run.json", finished.out) + "'").out,
                       ">peer_staged</text>"));
  check_refusal(bench + " --chart '" + folder.write("run.json", "{}") + "'", 1,
                "is not the output of polygpu-bench");
  check_refusal(bench + " --rows nonsense", 2, "no row 'nonsense'");
}
