#include "support/pci.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "common/text.hpp"

namespace polygpu::detail {
namespace {

std::optional<unsigned> parse_hexadecimal(std::string_view digits) {
  constexpr int base = 16;
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

/// Sorted. A folder that is missing has none.
std::vector<std::string> names_in_folder(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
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

std::string format_pci_address(PciAddress address) {
  std::array<char, 40> name{};
  std::snprintf(name.data(), name.size(), "%04x:%02x:%02x.%x", address.domain, address.bus, address.device,
                address.function);
  return name.data();
}

PciFolder::PciFolder(PciAddress address, const std::string& sysfs) {
  std::error_code missing;
  path_ = std::filesystem::canonical(sysfs + "/bus/pci/devices/" + format_pci_address(address), missing);
}

std::optional<std::vector<PciFolder>> PciFolder::all(const std::string& sysfs) {
  std::vector<PciFolder> folders;
  for (const std::string& name : names_in_folder(sysfs + "/bus/pci/devices")) {
    if (const auto address = parse_pci_address(name)) folders.emplace_back(*address, sysfs);
  }
  return folders.empty() ? std::nullopt : std::optional(folders);
}

std::optional<PciAddress> PciFolder::address() const {
  return parse_pci_address(std::filesystem::path(path_).filename());
}

PciFolder PciFolder::parent() const {
  PciFolder port;
  port.path_ = std::filesystem::path(path_).parent_path();
  return port.address() ? port : PciFolder();
}

// The file also has the programming interface, in its lowest byte.
std::optional<unsigned> PciFolder::kind() const {
  const auto code = parse_hexadecimal(first_word_of("class"));
  return code ? std::optional(*code >> 8) : std::nullopt;
}

std::string PciFolder::driver() const {
  if (path_.empty()) return "";
  std::error_code none;
  return std::filesystem::read_symlink(path_ + "/driver", none).filename();
}

// A virtual function has all ones for its vendor and its device even so, but not in the rest of the header.
bool PciFolder::is_silent() const {
  std::array<char, 12> header{};
  return !path_.empty() && std::ifstream(path_ + "/config").read(header.data(), header.size()) &&
         std::ranges::all_of(header, [](char byte) { return byte == '\xff'; });
}

std::vector<std::string> PciFolder::network_names() const {
  if (path_.empty()) return {};
  const std::filesystem::path own = path_;
  std::vector places{own / "infiniband", own / "net"};
  // A virtual machine's card has its interfaces one folder further down.
  for (const std::string& name : names_in_folder(own)) {
    if (name.starts_with("virtio")) places.push_back(own / name / "net");
  }
  for (const std::filesystem::path& place : places) {
    if (auto names = names_in_folder(place); !names.empty()) return names;
  }
  return {};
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
std::optional<PciAncestor> PciFolder::common_ancestor(const PciFolder& other) const {
  if (path_.empty() || other.path_.empty()) return std::nullopt;
  const auto own = text::split(path_, '/');
  const auto others = text::split(other.path_, '/');
  const auto [own_rest, others_rest] = std::ranges::mismatch(own, others);
  const auto host_bridge = std::find_if(own.begin(), own_rest, [](std::string_view name) {
    return name.starts_with("pci") && name.find(':') != std::string_view::npos;
  });
  if (host_bridge == own_rest)
    return numa_node() == other.numa_node() ? PciAncestor::numa_node : PciAncestor::machine;
  if (host_bridge + 1 == own_rest) return PciAncestor::host_bridge;
  const auto folders_below = std::max(own.end() - own_rest, others.end() - others_rest);
  if (folders_below <= 1) return PciAncestor::board;
  return folders_below == 2 ? PciAncestor::one_switch : PciAncestor::several_switches;
}

// A link has a port at each end, and each port is one folder.
std::optional<int> PciFolder::hops_to(const PciFolder& other) const {
  if (path_.empty() || other.path_.empty()) return std::nullopt;
  const auto own = text::split(path_, '/');
  const auto others = text::split(other.path_, '/');
  const auto [own_rest, others_rest] = std::ranges::mismatch(own, others);
  return static_cast<int>((own.end() - own_rest + (others.end() - others_rest)) / 2);
}

}  // namespace polygpu::detail
