#include "running.hpp"

using test::check_refusal, test::Json, test::json_of;

namespace {

std::string matmul_command(const std::string& arguments) {
  return " " + test::program("matmul") + " " + arguments;
}

}  // namespace

TEST_CASE("matmul reports its shares and its error", "[samples][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const Json json = json_of(test::run_on_this_machine(matmul_command("--size 100 --json --precision bf16")));
  CHECK(json["rows_per_device"].size() == pg::discover().selected.size());
  CHECK(json["sampled_error"] < 1e-6);
  CHECK(json["dtype"] == "bfloat16");
}

TEST_CASE("matmul follows its options", "[samples]") {
  NEEDS_SIMULATOR();
  const Json json = json_of(test::run(matmul_command(
      "--size 100 --json --gpu-devices 3,1 --weights 3,1 --kernel portable --memory-limit 64KiB")));
  CHECK(json["rows_per_device"] == Json{75, 25});
  CHECK(json["devices"][0]["index"] == 3);
  CHECK(json["devices"][0]["kernel"] == "portable");
  CHECK(json["devices"][0]["memory_bytes"] <= 65536);
  CHECK(
      test::contains(test::run("POLYGPU_LOG=debug" + matmul_command("--size 10")).err, "matmul in 1 steps"));

  check_refusal(matmul_command(""), 2, "either --a and --b, or --size");
  check_refusal(matmul_command("--size -3"), 2, "--size: '-3' is not a whole number");
  check_refusal(matmul_command("--size 3 --weights 1,2"), 2, "2 weights for 4 devices");
  check_refusal(matmul_command("--size 3 --weights 1,x"), 2, "'x' is not a number");
  check_refusal(matmul_command("--size 3 --kernel fast"), 2, "auto|vendor|portable");
  check_refusal(matmul_command("--size 3 --gpu-devices 9"), 2, "there is no device 9");
  check_refusal(matmul_command("--size 99999999999"), 1, "of host memory");
}

TEST_CASE("matmul leaves an earlier output alone when it fails", "[samples]") {
  NEEDS_SIMULATOR();
  const test::TemporaryFolder folder;
  const std::string command = matmul_command("--size 200 --out '" + folder.write("c.npy", "earlier") + "'");
  check_refusal("POLYGPU_SIM=lose=1@9" + command, 1, "device 1");
  check_refusal("trap '' XFSZ; ulimit -f 8;" + command, 1, "File too large");
  CHECK(folder.read("c.npy") == "earlier");
  CHECK(folder.entries() == 1);
}

TEST_CASE("matmul writes the same to a pipe as to a file, whatever its blocks", "[samples]") {
  NEEDS_SIMULATOR();
  const test::TemporaryFolder folder;
  const std::string command = matmul_command("--size 150 --json --host-memory-limit 32KiB --out ");
  CHECK(json_of(test::run(command + "'" + (folder / "file.npy") + "'"))["block_bytes"] <= 32768);
  CHECK(test::run(command + "/dev/fd/3 3>&1 >/dev/null | cmp - '" + (folder / "file.npy") + "'").status == 0);
}
