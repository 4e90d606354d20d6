// What gpu-info shows of a card, in each of its formats.
#include "gpu_info.hpp"

using test::check_refusal, test::gpu_info, test::Json, test::json_of;

TEST_CASE("the listing has each card's condition, and n/a for what it does not report", "[tools]") {
  NEEDS_SIMULATOR();
  const std::string machine =
      "POLYGPU_SIM=devices=3,peer=pairs,integrated=2,pcie_width=16/4/16,ecc=1,throttle=1,link_down=1";
  const Json devices = json_of(test::run(machine + gpu_info("--json")))["devices"];
  CHECK(devices[0]["throttling"] == Json::array());
  CHECK(devices[1]["throttling"] == Json::array({"thermal"}));
  CHECK((devices[1]["pcie"]["width"] == 4 && devices[1]["pcie"]["max_width"] == 16));
  CHECK(devices[1]["ecc"]["uncorrected"] == 1);
  CHECK(devices[1]["fabric"]["links"][1]["up"] == false);
  CHECK(devices[2]["cpus"][0] == 8);
  for (const Json& absent : {devices[2]["ecc"]["corrected"], devices[2]["pcie"]["width"],
                             devices[2]["power_limit_watts"], devices[2]["fabric"]})
    CHECK(absent.is_null());
  CHECK(json_of(test::run(machine + gpu_info("watch --json --count 1")))["devices"][1]["ecc"] ==
        devices[1]["ecc"]);
  const std::string out = test::run(machine + gpu_info()).out;
  for (const char* line : {"1   gen 5 x4  gen 5 x16        0  NVLink: 1 of 2 up",
                           "2        n/a        n/a      n/a  n/a", "8-15  sim1"})
    CHECK(test::contains(out, line));
}

TEST_CASE("processes lists who has each device, and no name steers the terminal", "[tools]") {
  NEEDS_SIMULATOR();
  // An escape, the same as one character of UTF-8 and as one byte, a turn of the writing, and a real letter.
  const std::string machine =
      "POLYGPU_SIM='devices=2,job=1@a\x1b[2J\xc2\x9b\x9b\xe2\x80\xae\xc3\xa9'";  // NOLINT(misc-misleading-bidirectional)
  const Json devices = json_of(test::run(machine + gpu_info("processes --json")))["devices"];
  CHECK(devices[0]["processes"] == Json::array());
  CHECK(devices[1]["processes"][0]["memory_bytes"] == 256 << 20);
  for (const char* command : {"processes", "check"})
    CHECK(test::contains(test::run(machine + gpu_info(command)).out, "a?[2J???\xc3\xa9"));
}

TEST_CASE("watch writes Prometheus's format", "[tools]") {
  NEEDS_SIMULATOR();
  const std::string machine = "POLYGPU_SIM='devices=2,mig=0,ecc=1,throttle=1,name=a\"\\\n\xff}'";
  const std::string page = test::run(machine + gpu_info("watch --prometheus")).out;
  CHECK(test::contains(page, R"(name="a\"\\??}")"));
  CHECK(test::contains(page, "# TYPE polygpu_ecc_uncorrected_errors_total counter\n"));
  CHECK(test::contains(page, "5501\",reason=\"thermal\"} 1\n"));
  CHECK(!test::contains(page, "polygpu_utilization_ratio{device=\"0\""));
  CHECK(!test::contains(page, "polygpu_power_watts"));

  const test::TemporaryFolder folder;
  const std::string file = test::quoted_for_shell(folder / "gpus.prom");
  CHECK(test::run(machine + gpu_info("watch --prometheus --count 3 --interval 0.001 --output " + file))
            .out.empty());
  CHECK(folder.read("gpus.prom") == page);
  check_refusal(gpu_info("watch --prometheus --count 2"), 2, "holds one reading");
  check_refusal(gpu_info("watch --prometheus --csv"), 2, "give either");
  check_refusal(gpu_info("watch --output a"), 2, "goes with --prometheus");

  SKIP_UNLESS(test::run("command -v promtool").status == 0, "it needs promtool");
  const test::Finished verdict = test::run("promtool check metrics <" + file);
  CAPTURE(verdict.err);
  CHECK(verdict.status == 0);
}

TEST_CASE("on a terminal, watch draws each device's history", "[tools]") {
  NEEDS_SIMULATOR();
  SKIP_UNLESS(test::run("command -v script").status == 0, "it needs script(1)");
  const std::string in_terminal = " POLYGPU_SIM=devices=2,job=1 TERM=xterm script -qec \"" +
                                  gpu_info("watch --count 3 --interval 0.001") + "\" /dev/null </dev/null";
  const std::string plain = test::run("LC_ALL=C" + in_terminal).out;
  CHECK(test::contains(plain, " ___ mem "));
  CHECK(test::contains(plain, " ### mem "));
  CHECK(test::contains(plain, "\033[4F"));
  CHECK(test::contains(test::run("LC_ALL=C.UTF-8" + in_terminal).out, " ███ mem "));
  CHECK(!test::contains(test::run(gpu_info("watch --count 1")).out, " mem "));
}
