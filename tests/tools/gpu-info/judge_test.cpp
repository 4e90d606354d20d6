// Verdicts on machines that the simulator cannot be, from plain values.
#include "gpu-info/check/judge.hpp"

#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace {

using pg::detail::BusCard;

/// "cause@subject" for each, with a ? before a warning.
std::string summary_of(const Findings& findings) {
  std::string all;
  for (const Finding& finding : findings)
    all += std::string(all.empty() ? "" : ", ") + (is_fault(finding) ? "" : "?") + name_of(finding.cause) +
           '@' + name_of(finding.subject);
  return all;
}

/// Its figures are about those of an H100.
NodeRecord node_of(int devices, const std::string& wiring = "NVLink2") {
  NodeRecord node{.backend = "cuda"};
  for (int from = 0; from < devices; ++from) {
    node.devices.push_back(
        {.index = from,
         .model = "large",
         .memory_bytes = 1000,
         .pcie_generation = 5,
         .pcie_width = 16,
         .measured = {{Rate::arithmetic, 61e12},
                      {Rate::memory, 3e12},
                      {Rate::upload, 53e9},
                      {Rate::products, 400e12}},
         .specified = {{Rate::arithmetic, 67e12}, {Rate::memory, 3.35e12}, {Rate::upload, 63e9}}});
    for (int to = 0; to < devices; ++to) {
      if (to != from)
        node.links.push_back(
            {.from = from, .to = to, .is_direct = true, .wiring = wiring, .measured = 200e9});
    }
  }
  return node;
}

std::string verdict_on_card(const pg::CardStatus& idle, const std::vector<pg::CardStatus>& loaded,
                            const NodeRecord& node = node_of(1)) {
  CardHistory history;
  history.add(idle, {}, CardHistory::Load::none);
  for (const pg::CardStatus& status : loaded) history.add(status, {}, CardHistory::Load::ours);
  return summary_of(judge_card(node.devices[0], history, node));
}

}  // namespace

TEST_CASE("a device is held to its specification, even if it has no like", "[tools]") {
  CHECK(summary_of(judge_speeds(node_of(1))).empty());
  for (const auto& [rate, cause] : {std::pair{Rate::arithmetic, "slow_arithmetic"},
                                    {Rate::memory, "slow_memory"},
                                    {Rate::upload, "slow_host_link"}}) {
    NodeRecord node = node_of(1);
    node.devices[0].measured[rate] /= 5;
    CHECK(summary_of(judge_speeds(node)) == cause + std::string("@device 0"));
    CHECK(test::contains(judge_speeds(node).at(0).evidence, "of its specification: "));
    node.devices[0].is_busy = true;
    CHECK(judge_speeds(node).empty());
  }
  NodeRecord pair = node_of(2);
  for (LinkRecord& link : pair.links) link.specified = 900e9;
  CHECK(summary_of(judge_speeds(pair)) == "slow_link@link 0 -> 1, slow_link@link 1 -> 0");
}

TEST_CASE("parts that differ by design are not blamed", "[tools]") {
  NodeRecord node = node_of(3, "xGMI1");
  node.links[0].measured = node.links[2].measured =
      50e9;  // between 0 and 1, which have one link and not four
  node.devices[1].pcie_width = 4;
  node.devices[1].measured[Rate::upload] /= 4;
  node.devices[1].specified[Rate::upload] /= 4;
  node.devices[2].measured[Rate::products] *= 0.85;
  CHECK(summary_of(judge_speeds(node)).empty());

  for (LinkRecord& link : node.links) link.wiring = "NVLink2";
  node.devices[2].measured[Rate::products] *= 0.8;
  CHECK(summary_of(judge_speeds(node)) ==
        "slow_under_load@device 2, slow_link@link 0 -> 1, slow_link@link 1 -> 0");
}

TEST_CASE("PCIe is judged under load, and against the slot", "[tools]") {
  const auto at = [](int generation, int width, std::optional<int> slot_width = {}) {
    return pg::CardStatus{.pcie = {.generation = generation,
                                   .max_generation = 5,
                                   .width = width,
                                   .max_width = 16,
                                   .slot_width = slot_width}};
  };
  CHECK(verdict_on_card(at(1, 8), {at(2, 16), at(5, 16)}).empty());
  CHECK(verdict_on_card(at(1, 8), {}).empty());
  CHECK(verdict_on_card(at(1, 8), {at(5, 8)}) == "pcie_degraded@device 0");
  CHECK(verdict_on_card(at(1, 8), {at(5, 8, 8)}) == "?pcie_degraded@device 0");
  CHECK(verdict_on_card(at(1, 8), {at(5, 4, 8)}) == "pcie_degraded@device 0");
  NodeRecord bypassed = node_of(1);
  bypassed.devices[0].specified[Rate::upload] = 2e9;
  CHECK(verdict_on_card(at(4, 1), {at(4, 1)}, bypassed).empty());
}

TEST_CASE("what sound cards also do is no fault", "[tools]") {
  const auto throttled = [](pg::Throttle reason) {
    return pg::CardStatus{.clocks = {.core_hertz = 1.4e9, .max_core_hertz = 2e9},
                          .throttling = std::vector{reason}};
  };
  CHECK(verdict_on_card({}, {throttled(pg::Throttle::power_limit), throttled(pg::Throttle::power_limit)})
            .empty());
  CHECK(verdict_on_card({}, {throttled(pg::Throttle::hardware), {}, throttled(pg::Throttle::hardware)})
            .empty());
  CHECK(verdict_on_card({}, {throttled(pg::Throttle::hardware), throttled(pg::Throttle::hardware)}) ==
        "throttled@device 0");
  const auto corrected = [](std::uint64_t count) {
    return pg::CardStatus{.ecc = {.corrected = count, .lifetime_uncorrected = 3}};
  };
  CHECK(verdict_on_card(corrected(5000), {corrected(5000)}).empty());
  CHECK(verdict_on_card(corrected(5000), {corrected(5001)}) == "?ecc_corrected@device 0");

  const pg::CardStatus without_bridge{.fabric = pg::CardStatus::Fabric{.links = {{.is_up = false}}}};
  const auto beside = [&](int others, int their_links_up) {
    NodeRecord node = node_of(1 + others);
    for (DeviceRecord& device : node.devices) device.links_up = device.index == 0 ? 0 : their_links_up;
    return verdict_on_card(without_bridge, {}, node);
  };
  CHECK(beside(3, 0).empty());
  CHECK(beside(2, 1) == "?link_down@device 0");
  CHECK(beside(7, 1) == "link_down@device 0");
}

TEST_CASE("a card on the bus is missed only if it should be shown", "[tools]") {
  using enum BusCard::State;
  const auto with_second = [](BusCard::State state, std::uint32_t product,
                              std::optional<std::size_t> named = {}) {
    return summary_of(judge_bus({{"a.0", 1, usable}, {"b.0", product, state}}, {"a.3"}, named));
  };
  CHECK(with_second(usable, 1) == "unseen@device at b.0");
  CHECK(with_second(usable, 1, 2) == "unseen@device at b.0");
  CHECK(with_second(no_driver, 1) == "no_driver@device at b.0");
  CHECK(with_second(no_driver, 2) == "?no_driver@device at b.0");
  CHECK(with_second(silent, 2) == "off_bus@device at b.0");
  CHECK(with_second(usable, 1, 1).empty());
  CHECK(with_second(withheld, 1).empty());
}

TEST_CASE("the odd node out is the one that differs from the median, for the worse", "[tools]") {
  std::vector nodes(5, node_of(2));
  for (NodeRecord& node : nodes) node.devices[0].power_limit_watts = 700;
  nodes[0].devices[1].measured[Rate::arithmetic] *= 3;
  nodes[1].devices[0].power_limit_watts = 400;
  nodes[2].driver_version = "older";
  nodes[3] = node_of(1);
  nodes[4] = node_of(1);
  nodes[4].hides_devices = true;
  std::vector<std::string> verdicts;
  for (const Findings& findings : judge_nodes(nodes)) verdicts.push_back(summary_of(findings));
  CHECK(verdicts == std::vector<std::string>{"", "differs@device 0", "?differs@machine",
                                             "device_count@machine", "?device_count@machine"});

  std::vector two(2, node_of(1));
  two[0].devices[0].measured[Rate::memory] /= 2;
  CHECK(summary_of(judge_nodes(two)[0]) == "slow_memory@device 0");
  CHECK(judge_nodes(two)[1].empty());
}

TEST_CASE("a saved node of version 1 opens whole, also as Windows saves it", "[tools]") {
  SKIP_UNLESS(std::filesystem::exists(POLYGPU_SAVED_NODE), "it needs the source tree");
  Json stored = Json::parse(std::ifstream(POLYGPU_SAVED_NODE));
  std::string from_windows = "\xef\xbb\xbf";
  for (const char letter : json_page(stored))
    from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  stored.erase("version");
  stored.erase("format");
  const test::TemporaryFolder folder;
  for (const std::string& path : {std::string(POLYGPU_SAVED_NODE), folder.write("node.json", from_windows)}) {
    const Json loaded = to_json(load_node(path));
    for (const auto& [field, value] : stored.flatten().get<std::map<std::string, Json>>())
      CHECK(json_line(loaded.at(Json::json_pointer(field))) == json_line(value));
  }
}
