#include <nlohmann/json.hpp>

#include <csignal>

#include "kernels.hpp"
#include "support.hpp"

namespace {

using Json = nlohmann::json;
using Seconds = pg::Trace::Seconds;

/// Runs the test again in a child that traces. Returns the child's status.
int trace_child(const std::string& path) {
  return test::try_in_child_on_this_machine("POLYGPU_TRACE=" + test::quoted_for_shell(path)).status;
}

std::vector<Json> events_of(const Json& all, const std::string& field, const std::string& value) {
  std::vector<Json> found;
  std::ranges::copy_if(all, std::back_inserter(found),
                       [&](const Json& event) { return event.value(field, "") == value; });
  return found;
}

}  // namespace

TEST_CASE("a timeline has the work and its waits and memory and ranges", "[diagnostics][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  if (test::is_child()) {
    const pg::Stream here(test::first_device()), there(test::last_device());
    pg::DeviceBuffer<int> copied(there, 1000);
    pg::probe_link(here.device(), there.device());
    const pg::TraceRange range("a \"step\"\n\xff\xc3\xa9");
    auto values = test::upload(here, test::random_ints(1000));
    const pg::Graph graph = pg::Graph::capture(here, [&] { test::add(here, values, values, 1); });
    graph.launch(here);
    there.wait(here);
    pg::copy(there, values, copied);
    test::add(there, copied, copied, 1);
    CHECK(test::download(there, copied)[0] == test::random_ints(1)[0] + 2);
    return;
  }
  const test::TemporaryFolder folder;
  REQUIRE(trace_child(folder / "run.json") == 0);
  std::size_t unknown_events = 1;
  const pg::Trace trace = pg::read_trace(folder / "run.json", "a \"step\" ?\xc3\xa9", unknown_events);
  CHECK(trace.is_complete);
  CHECK(unknown_events == 0);
  std::vector<std::string> names;
  for (const auto& work : trace.work) names.push_back(work.name);
  CHECK(names == std::vector<std::string>{"upload", "graph",
                                          pg::discover().devices.size() > 1 ? "peer copy" : "copy",
                                          pg::backend_name() == "sim" ? "kernel" : "add_kernel", "download"});

  const Json events = Json::parse(folder.read("run.json"));
  CHECK(std::ranges::any_of(events_of(events, "name", "download"), [](const Json& download) {
    return download["args"]["bytes"] == 4000 && download["args"]["to"] == "pageable";
  }));
  CHECK(events_of(events, "name", "device memory").back()["args"]["bytes"] == 0);
  const Json graph = events_of(events, "name", "graph").at(0);
  CHECK(std::ranges::any_of(events_of(events, "ph", "s"), [&](const Json& tail) {
    return tail["tid"] == graph["tid"] && tail["ts"] >= graph["ts"];
  }));
  CHECK(events_of(events, "ph", "s").size() == events_of(events, "ph", "f").size());
}

TEST_CASE("a long run is traced in flat memory and opens after it is killed", "[diagnostics]") {
  NEEDS_DEVICES(1);
  constexpr std::size_t rounds = 800, fills = 100;
  if (test::is_child()) {
    const pg::Stream stream(test::first_device());
    pg::DeviceBuffer<int> value(stream, 1);
    std::size_t peak = 0;
    for (std::size_t round = 0; round < rounds; ++round) {
      // Until then the recorder may still be making the events that it reuses, and AMD's are large.
      if (round == rounds / 2) peak = test::peak_memory_bytes();
      for (std::size_t fill = 0; fill < fills; ++fill) pg::fill(stream, value, 0);
      stream.synchronize();
    }
    REQUIRE(test::memory_stayed_flat(peak));
    std::raise(SIGKILL);
  }
  const test::TemporaryFolder folder;
  CHECK(trace_child(folder / "run.json") == 128 + SIGKILL);
  const pg::Trace trace = pg::read_trace(folder / "run.json");
  CHECK(!trace.is_complete);
  CHECK(trace.work.size() > rounds * fills - 2048);
  const std::string start = folder.read("run.json").substr(0, 2000);
  CHECK(!pg::read_trace(folder.write("cut.json", start)).work.empty());
}

TEST_CASE("what is not a timeline is refused", "[diagnostics]") {
  const test::TemporaryFolder folder;
  const auto read = [&](const std::string& content) {
    return pg::read_trace(folder.write("run.json", content));
  };
  const std::string header = R"([{"ph":"M","name":"polygpu","args":{"version":1}})";
  CHECK(read(header + "]").work.empty());
  CHECK_FAILS(io, "No such file", pg::read_trace(folder / "absent"));
  CHECK_FAILS(io, "no range named 'x'", pg::read_trace(folder / "run.json", "x"));
  for (const std::string& other : {std::string(), std::string("[1, {}]"), std::string(100'000, '[')})
    CHECK_FAILS(io, "not a timeline", read(other));
  CHECK_FAILS(io, "not JSON", read(header + ",oops," + header));
  CHECK_FAILS(io, "malformed", read(header + R"(,{"ph":"X"}])"));
  CHECK_FAILS(io, "negative", read(header + R"(,{"ph":"X","ts":1,"dur":-1}])"));
  CHECK_FAILS(io, "version 2", read(R"([{"ph":"M","name":"polygpu","args":{"version":2}}])"));
}

TEST_CASE("a summary counts overlapping work once", "[diagnostics]") {
  using enum pg::Trace::Kind;
  const pg::TraceSummary summary = pg::summarize({{{0, 0, copy, "upload", 0s, 3s},
                                                   {0, 1, compute, "a", 2s, 6s},
                                                   {0, 2, compute, "b", 3s, 5s},
                                                   {1, 0, compute, "c", 1s, 2s},
                                                   {1, 0, compute, "d", 3s, 4s},
                                                   {0, 0, copy, "download", 9s, 10s}},
                                                  true});
  CHECK(summary.duration == 10s);
  const auto& [device, busy, computing, copying, hidden] = summary.devices.at(0);
  CHECK(std::vector{busy, computing, copying, hidden} == std::vector<Seconds>{7s, 4s, 4s, 1s});
  REQUIRE(summary.stalls.size() == 2);
  CHECK(summary.stalls[0].before == "download");
  CHECK(summary.stalls[0].start == 6s);
  CHECK(summary.stalls[0].length == 3s);
}
