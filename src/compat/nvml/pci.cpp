#include "compat/nvml/pci.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "common/text.hpp"

namespace polygpu::port::nvml {
namespace {

std::optional<unsigned> parse_hexadecimal(std::string_view digits) {
  constexpr int base = 16;
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

}  // namespace

std::optional<PciAddress> parse_pci_address(const std::string& text) {
  const auto halves = text::split(text, '.');
  auto parts = text::split(halves.front(), ':');
  if (parts.size() == 2) parts.insert(parts.begin(), "0");
  if (halves.size() > 2 || parts.size() != 3) return std::nullopt;
  const auto domain = parse_hexadecimal(parts[0]);
  const auto bus = parse_hexadecimal(parts[1]);
  const auto device = parse_hexadecimal(parts[2]);
  const auto function = parse_hexadecimal(halves.size() == 2 ? halves.back() : "0");
  if (!domain || !bus || !device || !function) return std::nullopt;
  return PciAddress{*domain, *bus, *device, *function};
}

PciFolder::PciFolder(PciAddress address, const std::string& sysfs) {
  std::array<char, 40> name{};
  std::snprintf(name.data(), name.size(), "%04x:%02x:%02x.%x", address.domain, address.bus, address.device,
                address.function);
  std::array<char, PATH_MAX> resolved{};
  if (realpath((sysfs + "/bus/pci/devices/" + name.data()).c_str(), resolved.data()) != nullptr)
    path_ = resolved.data();
}

std::string PciFolder::first_word_of(const char* file) const {
  std::string word;
  if (!path_.empty()) std::ifstream(path_ + '/' + file) >> word;
  return word;
}

std::optional<unsigned> PciFolder::joined_numbers(const char* high_file, const char* low_file) const {
  const auto high = parse_hexadecimal(first_word_of(high_file));
  const auto low = parse_hexadecimal(first_word_of(low_file));
  if (!high || !low) return std::nullopt;
  return *high << 16 | *low;
}

std::optional<unsigned> PciFolder::product() const { return joined_numbers("device", "vendor"); }

std::optional<unsigned> PciFolder::subsystem() const {
  return joined_numbers("subsystem_device", "subsystem_vendor");
}

// For a device of no node, Linux writes -1.
std::optional<unsigned> PciFolder::numa_node() const {
  return text::to_number<unsigned>(first_word_of("numa_node"));
}

// The file has words of 32 bits between commas, the highest first.
std::optional<std::vector<bool>> PciFolder::local_processors() const {
  constexpr int bits_of_a_word = 32;
  const std::string mask = first_word_of("local_cpus");
  const auto words = text::split(mask, ',');
  std::vector<bool> processors;
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    const auto bits = parse_hexadecimal(*word);
    if (!bits) return std::nullopt;
    for (int bit = 0; bit < bits_of_a_word; ++bit) processors.push_back((*bits >> bit & 1) != 0);
  }
  return processors;
}

// Linux writes 0 or 255 for a width that it does not know.
std::optional<unsigned> PciFolder::lanes(Link link) const {
  constexpr unsigned widest = 32;
  const auto width = text::to_number<unsigned>(
      first_word_of(link == Link::current ? "current_link_width" : "max_link_width"));
  return width && *width > 0 && *width <= widest ? width : std::nullopt;
}

std::optional<unsigned> PciFolder::generation(Link link) const {
  constexpr std::array gigatransfers_of_generations{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
  const auto speed =
      text::to_number<double>(first_word_of(link == Link::current ? "current_link_speed" : "max_link_speed"));
  for (unsigned at = 0; at < gigatransfers_of_generations.size(); ++at) {
    if (speed == gigatransfers_of_generations.at(at)) return at + 1;
  }
  return std::nullopt;
}

// A path is "/sys/devices", then a host bridge such as "pci0000:00", one of its ports, two ports for each
// switch, and the device.
std::optional<nvmlGpuTopologyLevel_t> PciFolder::common_ancestor(const PciFolder& other) const {
  if (path_.empty() || other.path_.empty()) return std::nullopt;
  const auto own = text::split(path_, '/');
  const auto others = text::split(other.path_, '/');
  const auto [own_rest, others_rest] = std::ranges::mismatch(own, others);
  const auto host_bridge = std::find_if(own.begin(), own_rest, [](std::string_view name) {
    return name.starts_with("pci") && name.find(':') != std::string_view::npos;
  });
  if (host_bridge == own_rest)
    return numa_node() == other.numa_node() ? NVML_TOPOLOGY_NODE : NVML_TOPOLOGY_SYSTEM;
  if (host_bridge + 1 == own_rest) return NVML_TOPOLOGY_HOSTBRIDGE;
  const auto folders_below = std::max(own.end() - own_rest, others.end() - others_rest);
  if (folders_below <= 1) return NVML_TOPOLOGY_INTERNAL;
  return folders_below == 2 ? NVML_TOPOLOGY_SINGLE : NVML_TOPOLOGY_MULTIPLE;
}

}  // namespace polygpu::port::nvml
