#include <nlohmann/json.hpp>

#include "support.hpp"

namespace {

using Json = nlohmann::json;

Json json_of(const test::Finished& finished) {
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  return Json::parse(finished.out);
}

void check_refusal(const std::string& command, int status, const std::string& cause) {
  const test::Finished finished = test::run(command);
  CAPTURE(command, finished.err);
  CHECK(finished.status == status);
  CHECK(test::contains(finished.err, cause));
}

const std::string& gpu_info() {
  static const std::string path = " " + test::program("gpu-info") + " ";
  return path;
}

std::string matmul(const std::string& arguments) { return " " + test::program("matmul") + " " + arguments; }

}  // namespace

TEST_CASE("every program has help and a version, and refuses unknown flags", "[programs]") {
  for (const std::string name : {"gpu-info", "matmul", "polygpu-bench"}) {
    CHECK(test::contains(test::run(test::program(name) + " --help").out, "--json"));
    CHECK(test::contains(test::run(test::program(name) + " --version").out, std::string(pg::version())));
    check_refusal(test::program(name) + " --nonsense", 2, "--nonsense");
  }
}

TEST_CASE("gpu-info lists the devices and links without probing, or says why there are none",
          "[programs][device]") {
  const test::Finished finished = test::run(gpu_info() + "--json", true);
  const Json json = Json::parse(finished.out);
  const std::size_t count = pg::discover().selected.size();
  CHECK(finished.status == (count == 0 ? 1 : 0));
  CHECK(test::contains(finished.err, pg::discover().problem));
  CHECK(json["backend"] == std::string(pg::backend_name()));
  REQUIRE(json["devices"].size() == count);
  CHECK(json["links"].size() == count * count - count);
  for (const Json& link : json["links"]) CHECK(link["probed"] == false);
  for (const Json& device : json["devices"]) {
    const pg::DeviceProperties& facts = pg::Device::at(device["index"]).properties();
    CHECK(device["name"] == facts.name);
    CHECK(device["memory_bytes"] == facts.memory_bytes);
    CHECK(device["warp_size"] == facts.warp_size);
  }
}

TEST_CASE("gpu-info explains a bad link, and an empty machine", "[programs]") {
  SKIP_UNLESS(pg::backend_name() == "sim", "it needs the simulator");
  const Json links = json_of(
      test::run("POLYGPU_SIM=corrupt=0:1" + gpu_info() + "--json --probe --gpu-devices 0-1"))["links"];
  CHECK(links[0]["route"] == "staged");
  CHECK(test::contains(links[0]["reason"], "corrupt"));
  CHECK(links[1]["route"] == "direct");
  CHECK(test::contains(test::run("POLYGPU_PEER=off" + gpu_info()).out, "POLYGPU_PEER=off"));

  const std::vector<std::pair<std::string, std::string>> cases{
      {"POLYGPU_SIM=driver=missing", "no GPU driver is installed"},
      {"POLYGPU_SIM=driver=old", "too old"},
      {"CUDA_VISIBLE_DEVICES=", "hidden by CUDA_VISIBLE_DEVICES=''"},
      {"POLYGPU_SIM=vendor=amd ROCR_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES=1",
       "ROCR_VISIBLE_DEVICES='1' and CUDA_VISIBLE_DEVICES='1'"},
      {"POLYGPU_DEVICES=7", "POLYGPU_DEVICES: there is no device 7"},
      {"POLYGPU_PARTITIONS=0", "POLYGPU_PARTITIONS is '0', but must be a count from 1 to 64"},
      {"POLYGPU_PEER=maybe", "one of on, off"},
      {"POLYGPU_LOG=loud", "one of trace, debug"},
      {"POLYGPU_SIM=gpus=2", "'gpus=2' is not KEY=VALUE with one of the keys devices, vendor"},
  };
  for (const auto& [environment, cause] : cases) check_refusal(environment + gpu_info(), 1, cause);
}

TEST_CASE("matmul reports its shares and its error", "[programs][device]") {
  NEEDS_DEVICES(1);
  const Json json = json_of(test::run(matmul("--size 100 --json --precision bf16"), true));
  CHECK(json["rows_per_device"].size() == pg::discover().selected.size());
  CHECK(json["sampled_error"] < 1e-6);
  CHECK(json["dtype"] == "bfloat16");
}

TEST_CASE("matmul follows its options", "[programs]") {
  SKIP_UNLESS(pg::backend_name() == "sim", "it needs the simulator");
  const Json json = json_of(test::run(
      matmul("--size 100 --json --gpu-devices 3,1 --weights 3,1 --kernel portable --memory-limit 64KiB")));
  CHECK(json["rows_per_device"] == Json{75, 25});
  CHECK(json["devices"][0]["index"] == 3);
  CHECK(json["devices"][0]["kernel"] == "portable");
  CHECK(json["devices"][0]["memory_bytes"] <= 65536);
  CHECK(test::contains(test::run("POLYGPU_LOG=debug" + matmul("--size 10")).err, "matmul in 1 steps"));

  check_refusal(matmul(""), 2, "either --a and --b, or --size");
  check_refusal(matmul("--size -3"), 2, "--size: '-3' is not a whole number");
  check_refusal(matmul("--size 3 --weights 1,2"), 2, "2 weights for 4 devices");
  check_refusal(matmul("--size 3 --weights 1,x"), 2, "'x' is not a number");
  check_refusal(matmul("--size 3 --kernel fast"), 2, "auto|vendor|portable");
  check_refusal(matmul("--size 3 --gpu-devices 9"), 2, "there is no device 9");
  check_refusal(matmul("--size 99999999999"), 1, "of host memory");
}

TEST_CASE("matmul leaves an earlier output alone when it fails", "[programs]") {
  SKIP_UNLESS(pg::backend_name() == "sim", "it needs the simulator");
  const test::TemporaryFolder folder;
  const std::string command = matmul("--size 200 --out '" + folder.write("c.npy", "earlier") + "'");
  check_refusal("POLYGPU_SIM=lose=1@9" + command, 1, "device 1");
  check_refusal("trap '' XFSZ; ulimit -f 8;" + command, 1, "File too large");
  CHECK(folder.read("c.npy") == "earlier");
  CHECK(folder.entries() == 1);
}

TEST_CASE("the bench runs or skips every row, and draws its chart", "[programs]") {
  NEEDS_DEVICES(1);
  const std::string bench = test::program("polygpu-bench");
  const test::Finished finished = test::run(bench + " --json --shrink 128");
  const Json json = json_of(finished);
  CHECK(static_cast<std::ptrdiff_t>(json["results"].size() + json["skipped"].size()) ==
        std::ranges::count(test::run(bench + " --list").out, '\n'));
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
