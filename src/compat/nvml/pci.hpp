// PCI addresses, and what Linux says of the device at one.
#pragma once

#include <polygpu/port/nvml_enums.h>

#include <compare>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::port::nvml {

struct PciAddress {
  unsigned domain, bus, device, function;

  friend auto operator<=>(const PciAddress&, const PciAddress&) = default;
};

/// Reads "0000:3b:00.0", in either case and any width. The domain or the function may be left out.
std::optional<PciAddress> parse_pci_address(const std::string& text);

/// A device's folder in sysfs. What its files do not say is absent.
class PciFolder {
 public:
  /// One that says nothing.
  PciFolder() = default;
  explicit PciFolder(PciAddress address, const std::string& sysfs = "/sys");

  /// These two have the vendor's number in the low 16 bits, and the vendor's own for the device above.
  [[nodiscard]] std::optional<unsigned> product() const;
  [[nodiscard]] std::optional<unsigned> subsystem() const;
  [[nodiscard]] std::optional<unsigned> numa_node() const;
  /// The processors that are close to the device: a bit for each, the lowest numbers first.
  [[nodiscard]] std::optional<std::vector<bool>> local_processors() const;

  enum class Link { current, fastest };
  [[nodiscard]] std::optional<unsigned> lanes(Link link) const;
  [[nodiscard]] std::optional<unsigned> generation(Link link) const;

  /// The highest part of the machine that data between the two passes.
  [[nodiscard]] std::optional<nvmlGpuTopologyLevel_t> common_ancestor(const PciFolder& other) const;

 private:
  /// Empty if the file is missing.
  [[nodiscard]] std::string first_word_of(const char* file) const;
  [[nodiscard]] std::optional<unsigned> joined_numbers(const char* high_file, const char* low_file) const;

  std::string path_;  ///< It leads through a folder for each port between the host and the device.
};

}  // namespace polygpu::port::nvml
