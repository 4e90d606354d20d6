#include "running.hpp"

TEST_CASE("every program has help and a version, and refuses unknown flags", "[tools]") {
  for (const std::string name : {"gpu-info", "matmul", "polygpu-bench", "polygpu-port", "heat", "images",
                                 "monte_carlo", "tempering", "training", "video"}) {
    CHECK(test::contains(test::run(test::program(name) + " --help").out, "--json"));
    CHECK(test::contains(test::run(test::program(name) + " --version").out, std::string(pg::version())));
    test::check_refusal(test::program(name) + " --nonsense", 2, "--nonsense");
  }
}
