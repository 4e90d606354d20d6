#include <algorithm>

#include "gpu_info.hpp"

using test::check_refusal, test::gpu_info, test::Json, test::json_of;

namespace {

/// "cause@device", "cause@from:to" or "cause" for each finding, with a ? before a warning.
std::string causes_in(const Json& report) {
  std::string all;
  for (const Json& finding : report["findings"]) {
    CHECK(!finding["evidence"].get<std::string>().empty());
    CHECK(!finding["remedy"].get<std::string>().empty());
    all += std::string(all.empty() ? "" : " ") + (finding["severity"] == "warning" ? "?" : "") +
           finding["cause"].get<std::string>();
    if (!finding["device"].is_null()) all += '@' + finding["device"].dump();
    if (!finding["to"].is_null()) all += ':' + finding["to"].dump();
    if (!finding["pci_address"].is_null()) all += '@' + finding["pci_address"].get<std::string>();
  }
  return all;
}

/// `environment` starts with the keys of POLYGPU_SIM.
Json expect_findings(const std::string& environment, const std::string& arguments,
                     const std::string& expected) {
  const test::Finished finished =
      test::run("POLYGPU_SIM=" + environment + gpu_info("check --json " + arguments));
  CAPTURE(environment, arguments, finished.out, finished.err);
  Json report = Json::parse(finished.out);
  const bool passes = std::ranges::all_of(
      report["findings"], [](const Json& finding) { return finding["severity"] == "warning"; });
  CHECK(causes_in(report) == expected);
  CHECK(report["healthy"] == passes);
  CHECK(finished.status == (passes ? 0 : 1));
  return report;
}

}  // namespace

TEST_CASE("check names what is faulty, and its remedy", "[tools]") {
  NEEDS_SIMULATOR();
  CHECK(json_of(test::run("POLYGPU_SIM=peer=pairs" + gpu_info("check --json")))["healthy"] == true);
  for (const auto& [fault, subject, remedy] :
       std::vector<std::array<std::string, 3>>{{"corrupt=0:1", "link 0 -> 1", "iommu=pt"},
                                               {"hang=0:1", "link 0 -> 1", "ACS"},
                                               {"drop=2:1@2", "link 2 -> 1", "corrupt"},
                                               {"no_image=3", "device 3", "CMAKE_HIP_ARCHITECTURES"},
                                               {"lose=1@3", "device 1", "lost"}}) {
    const test::Finished finished = test::run("POLYGPU_SIM=" + fault + gpu_info("check"));
    CAPTURE(fault, finished.out);
    CHECK(finished.status == 1);
    CHECK(test::contains(finished.out, "FAILED " + subject));
    CHECK(finished.out.find("FAILED") == finished.out.rfind("FAILED"));
    CHECK(test::contains(finished.out, remedy));
  }
  check_refusal("POLYGPU_SIM=driver=old" + gpu_info("check"), 1, "too old");
}

TEST_CASE("a sound machine passes each level", "[tools][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::string check = gpu_info("check --json --timeout 300 --gpu-devices 0 ");
  const Json quick = json_of(test::run_on_this_machine(check));
  CHECK(quick["level"] == "quick");
  // On a GPU that other tests are using, it says so and measures nothing.
  if (quick["devices"][0]["busy"] == false)
    CHECK(quick["devices"][0]["measured"]["upload_bytes_per_second"] > 0);
  const Json stressed =
      json_of(test::run_on_this_machine(check + "--level stress --seconds 0.2"))["devices"][0];
  CHECK((stressed["busy"] == true || stressed["verified_products"] > 0));
}

TEST_CASE("check finds what is slow", "[tools]") {
  NEEDS_SIMULATOR();
  const std::string out = test::run("POLYGPU_SIM=speed=1/1/0.05/1" + gpu_info("check")).out;
  CHECK(test::contains(out, "FAILED device 2: slow arithmetic"));
  CHECK(!test::contains(out, "FLOP"));
  expect_findings("devices=2,slow_memory=1", "", "slow_memory@1");
  expect_findings("devices=2,slow_pcie=0", "", "slow_host_link@0");
  expect_findings("devices=2,slow_link=1:0", "", "slow_link@1:0");
  expect_findings("devices=3,slow_link=0:2/2:0", "", "slow_link@2:0 slow_link@0:2");
}

TEST_CASE("check finds what a card reports of itself", "[tools]") {
  NEEDS_SIMULATOR();
  for (const auto& [fault, finding] :
       std::vector<std::pair<std::string, std::string>>{{"ecc=1", "ecc_uncorrected@1"},
                                                        {"ecc_storm=1", "ecc_corrected@1"},
                                                        {"repair_pending=0", "repair_pending@0"},
                                                        {"repair_failed=1,vendor=amd", "repair_failed@1"},
                                                        {"pcie_width=16/8", "pcie_degraded@1"},
                                                        {"pcie_generation=1/5", "pcie_degraded@0"},
                                                        {"flaky_pcie=1", "pcie_errors@1"},
                                                        {"link_down=0", "link_down@0"},
                                                        {"flaky_links=1,vendor=amd", "link_errors@1"},
                                                        {"corrupt=0:1@5", "broken_link@0:1"}})
    expect_findings("devices=2," + fault, "", finding);
  for (const std::string reason : {"thermal", "power_brake", "hardware", "power_limit", "clock_setting"}) {
    const Json report = expect_findings("devices=1,throttle=0@" + reason, "", "throttled@0");
    CHECK(test::contains(report["devices"][0]["problem"], reason));
  }
  // The throttling explains why it is slow.
  expect_findings("devices=2,throttle=1", "", "throttled@1");
}

TEST_CASE("check finds what is missing, and allows for what is hidden", "[tools]") {
  NEEDS_SIMULATOR();
  expect_findings("devices=3", "--expect-devices 4", "device_count");
  expect_findings("devices=3", "--expect-devices 2", "device_count");
  expect_findings("devices=3", "--expect-devices 3 --gpu-devices 1", "");
  expect_findings("devices=3,off_bus=1", "", "off_bus@0000:02:00.0");
  expect_findings("devices=3,off_bus=1 CUDA_VISIBLE_DEVICES=0,1,2", "", "off_bus@0000:02:00.0");
  expect_findings("devices=3,off_bus=2 CUDA_VISIBLE_DEVICES=0", "", "?off_bus@0000:03:00.0");
  expect_findings("devices=1,off_bus=0", "", "no_device off_bus@0000:01:00.0");
  for (const std::string hidden : {"CUDA_VISIBLE_DEVICES=2", "CUDA_VISIBLE_DEVICES=1,7,0",
                                   "CUDA_VISIBLE_DEVICES=0,-1,2", "POLYGPU_DEVICES=1"})
    expect_findings("devices=3 " + hidden, "", "");
  expect_findings("devices=4,vendor=amd ROCR_VISIBLE_DEVICES=1,2,3 HIP_VISIBLE_DEVICES=2", "", "");
}

TEST_CASE("a busy device is not called slow, nor are unlike ones", "[tools]") {
  NEEDS_SIMULATOR();
  const Json report = expect_findings("devices=2,memory=8MiB,job=1@render", "--level memory", "?busy@1");
  CHECK(test::contains(report["findings"][0]["evidence"], "(render) has 4 MiB"));
  CHECK(report["devices"][1]["tested_memory_bytes"].is_null());
  expect_findings("devices=2,job=0,mig=0", "", "?busy@0");
  expect_findings("devices=2,busy=1", "", "busy@1");
  expect_findings("devices=1,memory=1MiB,job=0", "", "busy@0");
  expect_findings("devices=2,job=1,ecc=1", "", "ecc_uncorrected@1 ?busy@1");
  for (const std::string difference : {"name=new/old", "warp=32/64", "memory=512MiB/256MiB"})
    expect_findings("devices=2,speed=1/0.1," + difference, "", "");
}

TEST_CASE("the memory level finds a bad cell anywhere", "[tools]") {
  NEEDS_SIMULATOR();
  const Json sound = expect_findings("devices=1,memory=7MiB", "--level memory", "");
  CHECK(sound["devices"][0]["tested_memory_bytes"] > (7 << 20) - (64 << 10));
  expect_findings("devices=2,memory=6MiB,bad_cell=1", "", "");
  const Json report = expect_findings("devices=2,memory=6MiB,bad_cell=1", "--level memory", "bad_memory@1");
  CHECK(test::contains(report["findings"][0]["evidence"], "1 word(s)"));
  CHECK(test::contains(report["findings"][0]["evidence"], "a second try failed too"));
  expect_findings("devices=1,memory=8MiB,bad_cell=0@8000001", "--level memory", "bad_memory@0");
}

TEST_CASE("the stress level finds rare wrong results, and a card that overheats", "[tools][slow]") {
  NEEDS_SIMULATOR();
  expect_findings("devices=2,bad_math=1,overheat=0", "", "");
  // It ends as soon as no device is left.
  expect_findings("devices=1,bad_math=0", "--level stress --seconds 600", "wrong_arithmetic@0");
  const Json report = expect_findings("devices=1,overheat=0", "--level stress --seconds 5", "throttled@0");
  CHECK(report["devices"][0]["highest_temperature_celsius"] == 90);
}

TEST_CASE("a long level shows progress, and stops cleanly on Ctrl-C without passing", "[tools]") {
  NEEDS_SIMULATOR();
  const test::TemporaryFolder folder;
  const std::string check =
      gpu_info("check --level stress --seconds 600 --json --junit result.xml --save good.json");
  const test::Finished finished = test::run(
      "cd " + test::quoted_for_shell(folder / "") +
      "; export POLYGPU_SIM=devices=1; (sh -c 'echo $$ >&2; exec \"$@\" >report.json' -" + check +
      "; echo status $? >&2) 2>&1 | (read pid; read progress; echo $progress; kill -INT $pid; cat)");
  CHECK(test::contains(finished.out, "stress test: "));
  CHECK(test::contains(finished.out, "status 1"));
  const Json report = Json::parse(folder.read("report.json"));
  CHECK((report["interrupted"] == true && report["healthy"] == false));
  CHECK(test::contains(folder.read("result.xml"), "errors=\"1\""));
  CHECK(folder.entries() == 2);
}

TEST_CASE("a node is held to one that was saved", "[tools]") {
  NEEDS_SIMULATOR();
  const test::TemporaryFolder folder;
  const std::string file = test::quoted_for_shell(folder / "good.json");
  check_refusal("POLYGPU_SIM=devices=2,ecc=0" + gpu_info("check --save " + file), 1, "was not written");
  check_refusal("POLYGPU_SIM=devices=2,job=0" + gpu_info("check --save " + file), 1, "idle");
  CHECK(folder.entries() == 0);
  expect_findings("devices=2", "--save " + file, "");
  CHECK(Json::parse(folder.read("good.json"))["version"] == 1);
  const std::string against = "--against " + file;
  expect_findings("devices=2", against, "");
  // By itself, each of these would pass.
  expect_findings("devices=1", against, "device_count");
  expect_findings("devices=2,slow_memory=0/1", against, "slow_memory@0 slow_memory@1");
  expect_findings("devices=2,peer=none", against, "differs@0:1 differs@1:0");
  expect_findings("devices=2,warp=32/64", against, "differs@1");
  expect_findings("devices=2,link_down=0/1", against, "link_down@0 link_down@1");
}

TEST_CASE("check refuses bad options and files before it begins", "[tools]") {
  NEEDS_SIMULATOR();
  const test::TemporaryFolder folder;
  const auto with_file = [&](const std::string& content) {
    return gpu_info("check --level stress --against " +
                    test::quoted_for_shell(folder.write("node.json", content)));
  };
  check_refusal(with_file(""), 1, "node.json: it is not JSON");
  check_refusal(with_file("[1]"), 1, "not a file that gpu-info check --save has written");
  check_refusal(with_file(R"({"format": "gpu-info node", "version": 2})"), 1, "it has version 2");
  check_refusal(with_file(R"({"format": "gpu-info node", "version": 1, "host": 7})"), 1,
                "'host' must be text");
  check_refusal(gpu_info("check --against /absent"), 1, "cannot read /absent");
  check_refusal(gpu_info("check --level stress --save /absent/a"), 1, "cannot write /absent/a");
  check_refusal(gpu_info("check --level stress --junit /absent/a"), 1, "cannot write /absent/a");
  check_refusal(gpu_info("check --level deep"), 2, "quick|memory|stress");
  check_refusal(gpu_info("check --seconds 5"), 2, "goes with --level stress");
  check_refusal(gpu_info("check --expect-devices 0"), 2, "at least 1");
  for (const std::string keys : {"bad_cell=0@1GiB", "bad_math=0@0", "throttle=0@cold", "pcie_width=3",
                                 "slow_link=1:1", "ecc=4", "job="})
    check_refusal("POLYGPU_SIM=" + keys + gpu_info("check"), 1,
                  "is not a value for '" + keys.substr(0, keys.find('=')));
}

TEST_CASE("JUnit's file has a case for each part, and names stay text in it", "[tools]") {
  NEEDS_SIMULATOR();
  const test::TemporaryFolder folder;
  const std::string file = test::quoted_for_shell(folder / "result.xml");
  const std::string machine = "POLYGPU_SIM='devices=3,ecc=0,job=1@<b>,name=]]><&\"\x01\xff'";
  CHECK(test::run(machine + gpu_info("check --junit " + file)).status == 1);
  const std::string xml = folder.read("result.xml");
  CHECK(test::contains(xml, R"(tests="10" failures="1" errors="0" skipped="1")"));
  CHECK(test::contains(xml, R"(name="device 0: ]]&gt;&lt;&amp;&quot;??"><failure type="ecc_uncorrected")"));
  CHECK(test::contains(xml, "(&lt;b&gt;)"));
  CHECK(test::run("POLYGPU_SIM=devices=0" + gpu_info("check --junit " + file)).status == 1);
  CHECK(test::contains(folder.read("result.xml"), R"(<failure type="no_device")"));
}
