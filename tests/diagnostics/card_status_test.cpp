#include <unistd.h>

#include <fstream>

#include "diagnostics/pci_facts.hpp"
#include "support.hpp"

namespace {

/// A folder in the form of Linux's /sys.
class MockSysfs {
 public:
  [[nodiscard]] std::string root() const { return folder_ / "sys"; }

  /// Each file is "name=content". A name that ends in / is a folder.
  pg::detail::PciFolder add(const std::string& path, const std::vector<std::string>& files,
                            const std::string& driver = "") {
    namespace fs = std::filesystem;
    const fs::path device = root() + "/devices/" + path;
    fs::create_directories(device);
    fs::create_directories(root() + "/bus/pci/devices");
    fs::create_directory_symlink(device, root() / fs::path("bus/pci/devices") / device.filename());
    if (!driver.empty()) fs::create_directory_symlink("../../drivers/" + driver, device / "driver");
    for (const std::string& file : files) {
      const std::size_t equals = file.find('=');
      if (file.ends_with('/')) {
        fs::create_directories(device / file);
      } else {
        std::ofstream(device / file.substr(0, equals)) << file.substr(equals + 1) << '\n';
      }
    }
    return pg::detail::PciFolder(
        pg::detail::parse_pci_address(device.filename()).value_or(pg::detail::PciAddress{}), root());
  }

 private:
  test::TemporaryFolder folder_;
};

std::vector<std::string> pcie_port(const std::string& vendor, const std::string& speed,
                                   const std::string& width, const std::string& max_speed,
                                   const std::string& max_width) {
  return {"vendor=" + vendor,
          "device=0x1",
          "current_link_speed=" + speed + " GT/s PCIe",
          "current_link_width=" + width,
          "max_link_speed=" + max_speed + " GT/s PCIe",
          "max_link_width=" + max_width};
}

}  // namespace

TEST_CASE("an AMD card's PCIe link is that of its own switch, not the one behind it", "[diagnostics]") {
  MockSysfs sysfs;
  const std::string slot = "pci0000:00/0000:00:01.0";
  sysfs.add(slot, pcie_port("0x1022", "8.0", "4", "8.0", "8"));
  sysfs.add(slot + "/0000:01:00.0", pcie_port("0x1002", "8.0", "4", "16.0", "16"));
  sysfs.add(slot + "/0000:01:00.0/0000:02:00.0", pcie_port("0x1002", "16.0", "16", "16.0", "16"));
  const auto card = sysfs.add(slot + "/0000:01:00.0/0000:02:00.0/0000:03:00.0",
                              pcie_port("0x1002", "16.0", "16", "16.0", "16"));
  const pg::CardStatus::Pcie link = pg::detail::read_pcie_link(card);
  CHECK(std::vector{link.generation, link.width, link.max_generation, link.max_width, link.slot_generation,
                    link.slot_width} == std::vector<std::optional<int>>{3, 4, 4, 16, 3, 8});
  CHECK(pg::detail::read_pcie_link({}).width == std::nullopt);
}

TEST_CASE("the nearest network cards are those on the GPU's own switch", "[diagnostics]") {
  MockSysfs sysfs;
  const std::string upper_port = "pci0000:00/0000:00:01.0/0000:01:00.0";
  const auto card = sysfs.add(upper_port + "/0000:02:00.0/0000:03:00.0", {"local_cpus=1,00000006"});
  CHECK(pg::detail::neighbours_of(card, sysfs.root()).network_cards == std::nullopt);
  sysfs.add("pci0000:00/0000:00:05.0", {"virtio1/net/eth0/"});
  CHECK(pg::detail::neighbours_of(card, sysfs.root()).network_cards == std::vector<std::string>{"eth0"});
  sysfs.add(upper_port + "/0000:02:01.0/0000:04:00.0", {"infiniband/mlx5_0/", "net/ib0/"});
  sysfs.add(upper_port + "/0000:02:01.0/0000:04:00.1", {"net/eth1/"});
  const pg::Neighbours neighbours = pg::detail::neighbours_of(card, sysfs.root());
  CHECK(neighbours.network_cards == std::vector<std::string>{"mlx5_0", "eth1"});
  CHECK(neighbours.cpus == std::vector{1, 2, 32});
}

TEST_CASE("the bus lists the vendor's GPUs, and why one may be missing", "[diagnostics]") {
  const pg::backend::BusIdentity vendor{0x10de, "nvidia", "",
                                        [](const std::string& address) -> std::optional<std::string> {
                                          return address == "0000:00:05.0" ? "/dev/absent" : "/dev/null";
                                        }};
  MockSysfs sysfs;
  CHECK(!pg::detail::cards_on_bus(vendor, sysfs.root()));
  const auto add = [&](int slot, const std::string& its_class, const std::string& driver,
                       const std::string& config = "it answers the read") {
    sysfs.add("pci0000:00/0000:00:0" + std::to_string(slot) + ".0",
              {"vendor=0x10de", "device=0x2330", "class=" + its_class, "config=" + config}, driver);
  };
  add(1, "0x030200", "nvidia");
  add(2, "0x030000", "nvidia", std::string(64, '\xff'));
  add(3, "0x120000", "");
  add(4, "0x030200", "vfio-pci");
  add(5, "0x030200", "nvidia");
  add(6, "0x068000", "nvidia");  // a switch for NVLink
  sysfs.add("pci0000:00/0000:00:07.0", {"vendor=0x1a03", "device=0x2000", "class=0x030000"});
  using enum pg::detail::BusCard::State;
  std::vector<pg::detail::BusCard::State> states;
  for (const auto& card :
       pg::detail::cards_on_bus(vendor, sysfs.root()).value_or(std::vector<pg::detail::BusCard>()))
    states.push_back(card.state);
  CHECK(states == std::vector{usable, silent, no_driver, withheld, withheld});
}

TEST_CASE("a card's status and processes follow the card, and start no device", "[diagnostics]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,job=2,ecc=2 CUDA_VISIBLE_DEVICES=2,0");
  CHECK(pg::read_status(pg::Device::at(0)).ecc.uncorrected == 1U);
  CHECK(pg::read_status(pg::Device::at(1)).ecc.uncorrected == 0U);
  CHECK(pg::find_neighbours(pg::Device::at(0)).network_cards == std::vector<std::string>{"sim1"});
  const auto processes_on_first = [] {
    return pg::list_processes(pg::Device::at(0)).value_or(std::vector<pg::GpuProcess>());
  };
  CHECK(processes_on_first().size() == 1);
  CHECK(pg::Device::at(0).free_memory() == 256 << 20);
  const pg::GpuProcess own = processes_on_first().at(0);
  CHECK(own.id == getpid());
  CHECK(test::contains(own.name, "polygpu-tests"));
}
