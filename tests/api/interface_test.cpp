// The flags and the JSON fields that scripts may rely on.
#include <sstream>

#include "running.hpp"

namespace {

struct Interface {
  std::string program;
  std::string arguments;
  std::string flags;
  /// By the JSON pointer of their object.
  std::vector<std::pair<std::string, std::string>> fields;
};

std::vector<Interface> interfaces() {
  const std::string link = "from to route probed reason";
  const std::string transfer = "bytes_per_second latency_seconds";
  const std::string device =
      "index name architecture uuid pci_address memory_bytes compute_units warp_size integrated clock_hertz "
      "memory_clock_hertz numa_node has_kernels";
  return {
      {"gpu-info",
       "",
       "",
       {{"", "backend driver_version runtime_version libraries variables"},
        {"/devices/0", device},
        {"/links/0", link}}},
      {"gpu-info",
       "topology",
       "dot no-probe",
       {{"", "backend"}, {"/devices/0", device}, {"/links/0", link + " interconnect hops"}}},
      {"gpu-info",
       "bandwidth --size 4KiB",
       "size timeout",
       {{"", "backend errors"},
        {"/devices/0", "index device_to_host on_device"},
        {"/devices/0/host_to_device", transfer},
        {"/links/0", link + " both_ways"},
        {"/links/0/one_way", transfer}}},
      {"gpu-info",
       "check",
       "timeout",
       {{"", "backend healthy"}, {"/devices/0", "index problem"}, {"/links/0", "from to problem"}}},
      {"gpu-info",
       "watch --count 1",
       "count csv interval",
       {{"", "backend time"},
        {"/devices/0",
         "index name utilization_percent memory_used_bytes memory_total_bytes temperature_celsius "
         "power_watts"}}},
      {"matmul",
       "--size 300",
       "a b out size distribution weights memory-limit kernel precision repeat",
       {{"", "backend ranks m n k dtype seconds gflops sampled_error rows_per_device"},
        {"/devices/0",
         "index name kernel memory_bytes uploaded_bytes bytes_from_peers tile_products "
         "split_tile_products"}}},
      {"gpu-info",
       "trace matmul.json",
       "range svg",
       {{"", "complete seconds"},
        {"/devices/0", "index busy_share compute_seconds copy_seconds hidden_copy_share"},
        {"/stalls/0", "device start_seconds seconds before"}}},
      {"polygpu-port",
       ".",
       "names",
       {{"", "files"},
        {"/findings/0", "file line severity kind targets message"},
        {"/skipped/0", "file reason"},
        {"/summary", "cuda hip"},
        {"/summary/sim", "errors warnings"}}},
      {"polygpu-bench",
       "--rows launch,matmul_vs_xt",
       "chart list rows shrink",
       {{"", "device backend shrink"},
        {"/skipped/0", "name reason"},
        {"/results/0",
         "name ours_seconds baseline_seconds speedup target ours_spread baseline_spread figures"}}},
      {"monte_carlo", "--paths 100000", "gpu-scheduling-policy", {}},
  };
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

TEST_CASE("the programs keep their flags and their JSON fields", "[api]") {
  SKIP_UNLESS(pg::backend_name() == "sim", "it needs the simulator");
  const test::TemporaryFolder folder;
  static_cast<void>(folder.write("ptx.cu", "__global__ void k() { asm(\"exit;\"); }"));
  static_cast<void>(folder.write("binary.cu", std::string(2, '\0')));
  for (const Interface& interface : interfaces()) {
    const std::string command = "cd '" + folder / "" +
                                "' && POLYGPU_SIM=devices=2 POLYGPU_TRACE=" + interface.program + ".json " +
                                test::program(interface.program) + " " + interface.arguments;
    INFO(command);
    const std::vector<std::string> help = words_of(test::run(command + " --help").out);
    for (const std::string& flag : words_of(interface.flags + " json gpu-devices version")) {
      CAPTURE(flag);
      CHECK(std::ranges::count(help, "--" + flag) != 0);
    }

    const test::Json json = test::json_of(test::run(command + " --json"));
    CHECK(json.at("version") == 1);
    for (const auto& [object, names] : interface.fields) {
      for (const std::string& name : words_of(names)) {
        CAPTURE(object, name);
        CHECK(json.contains(test::Json::json_pointer(object) / name));
      }
    }
  }
}
