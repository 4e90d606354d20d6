#include <sstream>

#include "gpu_info.hpp"

using test::check_refusal, test::gpu_info, test::Json, test::json_of;

TEST_CASE("gpu-info lists the devices and links without probing, or says why there are none",
          "[tools][device]") {
  const test::Finished finished = test::run_on_this_machine(gpu_info("--json"));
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

TEST_CASE("gpu-info explains an empty machine, and the variables in force", "[tools]") {
  NEEDS_SIMULATOR();
  CHECK(test::contains(test::run("POLYGPU_PEER=off" + gpu_info()).out, "POLYGPU_PEER='off'"));
  CHECK(Json::parse(test::run("CUDA_VISIBLE_DEVICES=" + gpu_info("--json"))
                        .out)["variables"]["CUDA_VISIBLE_DEVICES"] == Json(""));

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

TEST_CASE("topology says which route is taken, and why", "[tools]") {
  NEEDS_SIMULATOR();
  const std::string machine = "POLYGPU_SIM=devices=3,peer=pairs,corrupt=0:1";
  const Json links = json_of(test::run(machine + gpu_info("topology --json")))["links"];
  CHECK(links[0]["route"] == "staged");
  CHECK(links[0]["interconnect"] == "NVLink");
  CHECK(test::contains(links[0]["reason"], "corrupt"));
  CHECK(links[1]["interconnect"] == "PCIe");
  CHECK(links[1]["hops"] == 2);
  CHECK(links[2]["route"] == "direct");
  CHECK(json_of(test::run(machine + gpu_info("--json topology --no-probe")))["links"][0]["probed"] == false);
  const std::string graph = test::run(machine + gpu_info("topology --dot")).out;
  CHECK(test::contains(graph, "0 -> 1 [label=\"staged\" style=dashed color=red]"));
  CHECK(test::contains(graph, "0 -> 2 [label=\"staged\" dir=both"));
  CHECK(test::contains(test::run("POLYGPU_SIM=busy=1" + gpu_info("topology")).out, "could not be tried"));
}

TEST_CASE("bandwidth gives no figure for a transfer that went wrong", "[tools]") {
  NEEDS_SIMULATOR();
  for (const std::string fault : {"corrupt=0:1@5", "hang=0:1@5"}) {
    const test::Finished finished =
        test::run("POLYGPU_SIM=devices=2," + fault + gpu_info("bandwidth --json --size 4K --timeout 2"));
    const Json report = Json::parse(finished.out);
    CHECK(finished.status == 1);
    CHECK(test::contains(finished.err, "a copy from device 0 to device 1"));
    CHECK(report["links"][0]["one_way"].is_null());
    CHECK(report["links"][1]["one_way"]["bytes_per_second"] > 0);
  }
  check_refusal(gpu_info("bandwidth --size 0"), 2, "at least 4 bytes");
  check_refusal(gpu_info("bandwidth --size 1TiB --gpu-devices 0"), 1, "out of");
}

TEST_CASE("watch gives a line for each reading, and ends cleanly", "[tools][device]") {
  NEEDS_DEVICES(1);
  std::istringstream lines(
      test::run_on_this_machine(gpu_info("watch --json --count 3 --interval 0.001")).out);
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line); ++count)
    CHECK(Json::parse(line)["devices"].size() == pg::discover().selected.size());
  CHECK(count == 3);
  const std::string endless = gpu_info("watch --interval 0.01");
  CHECK(test::run("(" + endless + "; echo $? >&2) | head -n 1").err == "0\n");
  // After the second reading: g++ 12's thread sanitizer can lose a signal as a thread first goes to sleep.
  CHECK(test::run("(sh -c 'echo $$; exec \"$@\"' -" + endless +
                  " --json; echo $? >&2) | (read pid; read first; read second; kill -INT $pid; cat)")
            .err == "0\n");
  check_refusal(gpu_info("watch --interval nan"), 2, "number of seconds");
}

TEST_CASE("names stay text, and what is not reported is not 0", "[tools]") {
  NEEDS_SIMULATOR();
  const std::string machine = R"(POLYGPU_SIM='devices=1,mig=0,name==1+"2"\&')";
  const Json device = json_of(test::run(machine + gpu_info("watch --json --count 1")))["devices"][0];
  CHECK(device["name"] == R"(=1+"2"\&)");
  CHECK(device["utilization_percent"].is_null());
  CHECK(test::contains(test::run(machine + gpu_info("watch --csv --count 1")).out,
                       R"(,0,"'=1+""2""\&",n/a,0,536870912,n/a,n/a)"));
  CHECK(test::contains(test::run(machine + gpu_info("topology --dot")).out, R"("0\n=1+\"2\"\\&amp;")"));
}

TEST_CASE("tables for 8 devices fit 80 columns, and have no colour in a pipe", "[tools]") {
  NEEDS_SIMULATOR();
  const std::string machine =
      "POLYGPU_SIM=devices=8,peer=pairs,corrupt=0:1,job=2,ecc=3,name=" + std::string(44, 'x');
  for (const char* command : {"", "topology", "bandwidth --size 64", "check", "watch --count 1", "processes",
                              "collectives --max-size 64"}) {
    const std::string out = test::run(machine + gpu_info(command)).out;
    std::istringstream lines(out);
    std::size_t widest = 0;
    for (std::string line; std::getline(lines, line);) widest = std::max(widest, line.size());
    CAPTURE(out);
    CHECK((widest > 0 && widest <= 80 && !test::contains(out, "\033")));
  }
}

TEST_CASE("a terminal gets colour, unless NO_COLOR is set", "[tools]") {
  NEEDS_SIMULATOR();
  SKIP_UNLESS(test::run("command -v script").status == 0, "it needs script(1)");
  const std::string in_terminal =
      " TERM=xterm POLYGPU_PEER=off script -qec \"" + gpu_info() + "\" /dev/null </dev/null";
  CHECK(test::contains(test::run("NO_COLOR=" + in_terminal).out, "\033[33m"));
  CHECK(!test::contains(test::run("NO_COLOR=1" + in_terminal).out, "\033"));
}

TEST_CASE("trace sums up a matmul", "[tools][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::TemporaryFolder folder;
  const std::string file = " '" + folder / "run.json" + "' ";
  const std::string matmul = test::program("matmul") + " --size 100 --memory-limit 64K";
  REQUIRE(test::run_on_this_machine("POLYGPU_TRACE=" + file.substr(1) + matmul).status == 0);
  const Json report = json_of(test::run(gpu_info("trace --json --range matmul" + file)));
  CHECK(report["complete"] == true);
  CHECK(report["unknown_events"] == 0);
  REQUIRE(report["devices"].size() == pg::discover().selected.size());
  for (const Json& device : report["devices"])
    CHECK((device["compute_seconds"] > 0 && device["copy_seconds"] > 0 && device["busy_share"] <= 1));
  CHECK(test::contains(test::run(gpu_info("trace --svg" + file)).out, "</svg>"));
  check_refusal("POLYGPU_TRACE=/absent/run.json " + matmul, 1,
                "POLYGPU_TRACE: cannot write /absent/run.json");
  check_refusal(gpu_info("trace"), 2, "name the timeline");
}

TEST_CASE("trace counts and mentions the events that it does not know", "[tools]") {
  const test::TemporaryFolder folder;
  const auto file_with = [&](const std::string& events) {
    return test::quoted_for_shell(folder.write("run.json", R"([
      {"ph":"M","name":"polygpu","args":{"version":1}},)" + events +
                                                               R"(
      {"ph":"X","cat":"copy","name":"upload","ts":0,"dur":1000,"args":{"device":0,"stream":0}},
      {"ph":"M","name":"polygpu_end"}])"));
  };
  const test::Finished plain = test::run(gpu_info("trace " + file_with("")));
  CHECK(plain.err.empty());

  const std::string file = file_with(R"(
      {"ph":"X","cat":"prefetch","ts":0,"dur":5000}, {"ph":"i","name":"mark"}, {"ph":"M","name":"labels"},
      {"ph":"C","name":"power"}, {"ph":"s","cat":"message"}, {}, 7, [{}],)");
  const test::Finished finished = test::run(gpu_info("trace " + file));
  CHECK(finished.out == plain.out);
  CHECK(test::contains(finished.err, "left out 8 events"));
  CHECK(json_of(test::run(gpu_info("trace --json " + file))).value("unknown_events", 0) == 8);
}
