// PCI addresses, and what Linux says of the device at one.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::detail {

struct PciAddress {
  unsigned domain, bus, device, function;

  friend auto operator<=>(const PciAddress&, const PciAddress&) = default;
};

/// Reads "0000:3b:00.0", in either case and any width. The domain or the function may be left out.
std::optional<PciAddress> parse_pci_address(const std::string& text);

/// As Linux writes it.
std::string format_pci_address(PciAddress address);

/// The highest part of the machine that data between two devices passes, from the nearest to the farthest.
enum class PciAncestor : std::uint8_t {
  board,
  one_switch,
  several_switches,
  host_bridge,
  numa_node,
  machine
};

/// A device's folder in sysfs. What its files do not say is absent.
class PciFolder {
 public:
  /// One that says nothing.
  PciFolder() = default;
  explicit PciFolder(PciAddress address, const std::string& sysfs = "/sys");

  /// Every device of the machine, by rising address. Absent if Linux lists none.
  static std::optional<std::vector<PciFolder>> all(const std::string& sysfs = "/sys");

  [[nodiscard]] std::optional<PciAddress> address() const;
  /// The port that the device hangs on. Above the last port there is a folder that says nothing.
  [[nodiscard]] PciFolder parent() const;
  /// Its class and subclass, such as 0x0302 for a 3D controller.
  [[nodiscard]] std::optional<unsigned> kind() const;
  /// Empty if no driver has taken it.
  [[nodiscard]] std::string driver() const;
  /// Whether reading its configuration gives all ones, as it does when nothing answers.
  [[nodiscard]] bool is_silent() const;
  /// The names by which programs know a network card: InfiniBand's, or else its interfaces'.
  [[nodiscard]] std::vector<std::string> network_names() const;

  /// These two have the vendor's number in the low 16 bits, and the vendor's own for the device above.
  [[nodiscard]] std::optional<unsigned> product() const;
  [[nodiscard]] std::optional<unsigned> subsystem() const;
  [[nodiscard]] std::optional<unsigned> numa_node() const;
  /// The processors that are close to the device: a bit for each, the lowest numbers first.
  [[nodiscard]] std::optional<std::vector<bool>> local_processors() const;

  enum class Link { current, fastest };
  [[nodiscard]] std::optional<unsigned> lanes(Link link) const;
  [[nodiscard]] std::optional<unsigned> generation(Link link) const;

  [[nodiscard]] std::optional<PciAncestor> common_ancestor(const PciFolder& other) const;
  /// How many links data between the two passes.
  [[nodiscard]] std::optional<int> hops_to(const PciFolder& other) const;

 private:
  /// Empty if the file is missing.
  [[nodiscard]] std::string first_word_of(const char* file) const;
  [[nodiscard]] std::optional<unsigned> joined_numbers(const char* high_file, const char* low_file) const;

  std::string path_;  ///< It leads through a folder for each port between the host and the device.
};

}  // namespace polygpu::detail
