#include "running.hpp"

namespace {

void check_common_flags(const std::string& name) {
  INFO(name);
  CHECK(test::contains(test::run(test::program(name) + " --help").out, "--json"));
  CHECK(test::contains(test::run(test::program(name) + " --version").out, std::string(pg::version())));
  test::check_refusal(test::program(name) + " --nonsense", 2, "--nonsense");
}

}  // namespace

TEST_CASE("the programs have help and a version, and refuse unknown flags", "[tools]") {
  for (const char* name : {"gpu-info", "matmul", "polygpu-port", "heat", "images", "monte_carlo", "particles",
                           "poisson", "tempering", "training", "video"})
    check_common_flags(name);
}

TEST_CASE("the bench has help and a version, and refuses unknown flags", "[tools][slow]") {
  check_common_flags("polygpu-bench");
}

TEST_CASE("under a limit on memory, a program succeeds or says why not", "[tools]") {
  NEEDS_SIMULATOR();
  SKIP_UNLESS(!test::is_sanitized(), "a sanitizer cannot start under a limit on memory");
  const test::TemporaryFolder folder;
  const std::vector<std::pair<std::string, std::string>> programs{
      {"matmul", "--size 40"},  {"matmul", "--size 40 --kernel vendor"}, {"gpu-info", ""},
      {"gpu-info", "check"},    {"heat", "--size 16 --steps 2"},         {"monte_carlo", "--paths 20000"},
      {"training", "--steps 2"}};
  for (const char* limit : {"-v 40000", "-v 150000", "-v 400000", "-v 900000", "-v 2500000", "-d 200000"}) {
    for (const auto& [name, arguments] : programs) {
      const std::string command = "cd " + test::quoted_for_shell(folder / "") + "; ulimit -c 0; ulimit " +
                                  limit + "; timeout -s KILL 60 " + test::program(name) + " " + arguments;
      const test::Finished finished = test::run(command);
      CAPTURE(command, finished.status, finished.err);
      REQUIRE((finished.status == 0 || (finished.status == 1 && test::contains(finished.err, "ulimit"))));
    }
  }
}
