// What `check` has learnt of a node, as plain values. --save writes it, and ranks send it to each other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"

/// The speeds of one device. The first and the last are in operations a second, the others in bytes.
enum class Rate : std::uint8_t { arithmetic, memory, upload, download, products };
inline constexpr std::array all_rates{Rate::arithmetic, Rate::memory, Rate::upload, Rate::download,
                                      Rate::products};
using Rates = std::map<Rate, double>;

/// The extremes that a card reported while it was tested.
struct Extremes {
  std::optional<double> highest_celsius{}, highest_watts{};
  std::optional<double> lowest_hertz{}, highest_hertz{};  ///< Of the cores, under load.
};

struct DeviceRecord {
  int index = 0;
  std::string name{}, model{}, architecture{}, pci_address{};
  int compute_units = 0;
  int warp_size = 0;
  std::size_t memory_bytes = 0;

  std::optional<int> pcie_generation{}, pcie_width{};  ///< The best that was seen under load.
  std::optional<int> links_up{};
  std::optional<bool> has_ecc_on{};
  std::optional<double> power_limit_watts{};

  bool is_busy = false;  ///< Another process has it, and may be why it is slow.
  Rates measured{};
  Rates specified{};  ///< What the data sheet and the PCIe link allow.
  Extremes extremes{};
  std::optional<std::size_t> tested_memory_bytes{};
  std::optional<std::uint64_t> verified_products{};
};

/// One direction. Only a direct link is timed, since a staged one is as fast as its two PCIe links.
struct LinkRecord {
  int from = 0;
  int to = 0;
  bool is_direct = false;
  std::string wiring{};                           ///< With its hops, such as "NVLink2".
  std::optional<double> measured{}, specified{};  ///< In bytes a second.
};

struct NodeRecord {
  std::string host{}, backend{}, driver_version{};
  bool hides_devices = false;  ///< A variable or an option keeps some of its GPUs out of the check.
  std::vector<DeviceRecord> devices{};
  std::vector<LinkRecord> links{};

  /// Null if there is none.
  [[nodiscard]] const DeviceRecord* device(int index) const;
  [[nodiscard]] const LinkRecord* link(int from, int to) const;
};

/// Whether two devices are of one kind, and so should be equally fast.
bool are_alike(const DeviceRecord& one, const DeviceRecord& other);

Json to_json(const NodeRecord& node);
NodeRecord node_from_json(const Json& json);

void save_node(const std::string& path, const NodeRecord& node);
/// Throws, naming the file, unless it is one that save_node() has written.
NodeRecord load_node(const std::string& path);
