#include "gpu_info.hpp"

using test::check_refusal, test::gpu_info, test::Json, test::json_of;

TEST_CASE("bus bandwidth is as nccl-tests defines it", "[tools]") {
  NEEDS_SIMULATOR();
  struct Expected {
    std::string collective;
    double factor;
    std::vector<std::size_t> sizes;
  };
  const std::vector<std::size_t> whole{8, 32, 128, 200}, in_thirds{12, 48, 192};
  for (const auto& [collective, factor, sizes] : std::vector<Expected>{{"all-reduce", 4.0 / 3, whole},
                                                                       {"broadcast", 1, whole},
                                                                       {"reduce", 1, whole},
                                                                       {"all-gather", 2.0 / 3, in_thirds},
                                                                       {"reduce-scatter", 2.0 / 3, in_thirds},
                                                                       {"all-to-all", 2.0 / 3, in_thirds}}) {
    CAPTURE(collective);
    const Json report = json_of(
        test::run("POLYGPU_SIM=devices=3" +
                  gpu_info("collectives --json --max-size 200 --iterations 2 --collective " + collective)));
    CHECK(report["ranks"] == 3);
    std::vector<std::size_t> measured;
    for (const Json& size : report["sizes"]) {
      measured.push_back(size["bytes"]);
      const double speed = size["bytes"].get<double>() / size["latency_seconds"].get<double>();
      CHECK(size["algorithm_bytes_per_second"] == speed);
      CHECK(std::abs(size["bus_bytes_per_second"].get<double>() / speed - factor) < 1e-9);
    }
    CHECK(measured == sizes);
  }
}

TEST_CASE("collectives gives no figure for a wrong result, and refuses what cannot run", "[tools]") {
  NEEDS_SIMULATOR();
  const test::Finished finished =
      test::run("POLYGPU_SIM=devices=2,corrupt=0:1@2" +
                gpu_info("collectives --json --collective all-to-all --min-size 1M --iterations 1"));
  CHECK(finished.status == 1);
  CHECK(test::contains(finished.err, "the result was wrong on rank(s) 1;"));
  CHECK(Json::parse(finished.out)["sizes"].empty());
  check_refusal(gpu_info("collectives --min-size 1M --max-size 1K"), 2, "greater than");
  check_refusal(gpu_info("collectives --max-size 1TiB"), 2, "do not fit");
  check_refusal(gpu_info("collectives --max-size 8 --collective all-gather"), 2, "at least 16 bytes");
  check_refusal(gpu_info("collectives --iterations 0"), 2, "at least 1");
  check_refusal("POLYGPU_SIM=devices=0" + gpu_info("collectives"), 1, "no GPU");
}
