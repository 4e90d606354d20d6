// How the answers of the monitoring libraries are read, with stand-ins for the libraries.
#include <cstring>

#include "cuda/nvml_status.hpp"
#include "hip/smi_status.hpp"
#include "support.hpp"

namespace {

namespace nvml = pg::backend::nvml;
namespace smi = pg::backend::smi;
using Throttles = std::vector<pg::Throttle>;

/// Until it is given an answer, the card does not support it.
template <class Function>
struct MockCall {
  std::function<Function> answer;

  template <class... Arguments>
  [[nodiscard]] int code(Arguments... arguments) const {
    constexpr int not_supported = 3;
    return answer ? answer(arguments...) : not_supported;
  }
  template <class... Arguments>
  bool operator()(Arguments... arguments) const {
    return code(arguments...) == 0;
  }
};

// The lists of functions use these names as they stand.
using nvml::Card, nvml::Field, nvml::Memory, nvml::PciInfo, nvml::Process, nvml::Utilization;
using smi::AmdSmiProcess, smi::BadPage, smi::ClockRates, smi::ErrorCount, smi::Handle, smi::PowerLimits,
    smi::RocmSmiProcess, smi::Violations, smi::Words, smi::XgmiLinks;

#define MOCK_CALL(ours, theirs, parameters) MockCall<int parameters> ours;
struct MockNvml {
  POLYGPU_NVML_FUNCTIONS(MOCK_CALL)
};
struct MockAmdSmi {
  POLYGPU_AMD_SMI_FUNCTIONS(MOCK_CALL)
};
struct MockRocmSmi {
  POLYGPU_ROCM_SMI_FUNCTIONS(MOCK_CALL)
  POLYGPU_NEWER_ROCM_SMI_FUNCTIONS(MOCK_CALL)
};

/// Stores the answer, and returns success.
template <class Answer>
int give(Answer* to, std::type_identity_t<Answer> answer) {
  *to = answer;
  return 0;
}

bool reports_nothing(const pg::CardStatus& status) {
  return !status.pcie.width && !status.pcie.replays && !status.ecc.is_enabled && !status.ecc.corrected &&
         !status.repairs.retired_pages && !status.repairs.is_pending && !status.clocks.core_hertz &&
         !status.throttling && !status.power_limit_watts && !status.fabric;
}

std::string metrics_table(std::uint16_t hotspot_celsius, std::uint64_t throttlers, char minor_version = 3) {
  std::string table(120, '\0');
  table[2] = 1;
  table[3] = minor_version;
  std::memcpy(&table[6], &hotspot_celsius, sizeof hotspot_celsius);
  table[54] = 100;
  std::memcpy(&table[112], &throttlers, sizeof throttlers);
  return table;
}

}  // namespace

TEST_CASE("a card that reports nothing has no zeros", "[backends]") {
  CHECK(reports_nothing(nvml::read_card_status(MockNvml(), nullptr)));
  CHECK(reports_nothing(smi::read_rocm_smi_status(MockRocmSmi(), 0, "")));
  MockAmdSmi library;
  library.clock.answer = [](auto, int, smi::ClockRates* rates) {
    return give(&rates->megahertz, UINT16_MAX);
  };
  library.power_limits.answer = [](auto...) { return 0; };
  library.violations.answer = [](auto, smi::Violations* active) { return give(&active->power, UINT8_MAX); };
  CHECK(reports_nothing(smi::read_amd_smi_status(library, nullptr, {7, 0}, metrics_table(50, 1, 4))));
  CHECK(!nvml::read_processes(MockNvml(), nullptr));
  CHECK(!smi::read_amd_smi_processes(library, nullptr, {7, 0}));
}

TEST_CASE("NVML's throttling, retired pages, links and processes are read", "[backends]") {
  using enum pg::Throttle;
  CHECK(nvml::throttling_of(0x1).empty());
  CHECK(nvml::throttling_of(0x8) == Throttles{hardware});
  CHECK(nvml::throttling_of(0x4 | 0x8 | 0x40) == Throttles{power_limit, thermal});
  CHECK(nvml::throttling_of(0x2 | 0x8 | 0x80 | 0x4000) == Throttles{power_brake, clock_setting, other});

  MockNvml library;
  library.retired_pages.answer = [](auto, int cause, unsigned* count, auto) {
    return give(count, cause == 0 ? 2 : 5) + nvml::too_little_room;
  };
  library.nvlink_is_up.answer = [](auto, unsigned link, int* is_up) {
    return link < 3 ? give(is_up, link != 1 ? 1 : 0) : 2;
  };
  library.fields.answer = [](auto, int count, nvml::Field* fields) {
    for (nvml::Field& field : std::span(fields, static_cast<std::size_t>(count))) {
      // What lies above a value of 32 bits is undefined.
      field.value = 0xbad00000000 | (field.id == nvml::nvlink_megabytes_per_second ? 25000 : field.scope);
      field.type = nvml::unsigned_type;
      field.result = field.id > 200 ? 3 : 0;
    }
    return 0;
  };
  const pg::CardStatus status = nvml::read_card_status(library, nullptr);
  CHECK(status.repairs.retired_pages == 7U);
  const pg::CardStatus::Fabric fabric = status.fabric.value_or(pg::CardStatus::Fabric());
  REQUIRE(fabric.links.size() == 3);
  CHECK((fabric.links[1].is_up == false && !fabric.links[1].errors));
  CHECK((fabric.links[2].bytes_per_second == 25e9 && fabric.links[2].errors == 6U && fabric.errors == 6U));

  library.compute_processes.answer = [](auto, unsigned* count, nvml::Process* processes) {
    constexpr unsigned many = 40;
    if (std::exchange(*count, many) < many) return nvml::too_little_room;
    for (unsigned id = 0; id < many; ++id) processes[id] = {id, id == 0 ? UINT64_MAX : id, 0, 0};
    return 0;
  };
  library.graphics_processes.answer = [](auto, unsigned* count, nvml::Process* processes) {
    processes[0].id = 3;
    processes[1].id = 99;
    return give(count, 2);
  };
  const auto processes = nvml::read_processes(library, nullptr).value_or(std::vector<pg::GpuProcess>());
  REQUIRE(processes.size() == 41);
  CHECK((!processes[0].memory_bytes && !processes[3].is_graphics && processes[40].is_graphics));
}

TEST_CASE("AMD's hotspot throttles a card only if it is hot", "[backends]") {
  constexpr std::uint64_t hotspot = std::uint64_t{1} << 36;
  CHECK(smi::status_in_metrics_table(metrics_table(37, hotspot)).throttling == Throttles{});
  CHECK(smi::status_in_metrics_table(metrics_table(70, hotspot | 1)).throttling ==
        Throttles{pg::Throttle::power_limit});
  CHECK(smi::status_in_metrics_table(metrics_table(110, hotspot)).throttling ==
        Throttles{pg::Throttle::thermal});
  CHECK(smi::status_in_metrics_table(metrics_table(37, 0)).clocks.core_hertz == 1e8);
}

TEST_CASE("AMD's errors, bad pages, links and processes are read", "[backends]") {
  MockAmdSmi library;
  library.blocks_with_ecc.answer = [](auto, std::uint64_t* blocks) {
    return give(blocks, 0x1 | 0x4 | smi::xgmi_block);
  };
  library.errors.answer = [](auto, std::uint64_t block, smi::ErrorCount* count) {
    return give(&count->corrected, block) + give(&count->uncorrected, 1);
  };
  library.bad_pages.answer = [](auto, std::uint32_t* count, smi::BadPage* pages) {
    if (pages != nullptr) pages[1].state = smi::page_is_pending;
    return give(count, 2);
  };
  library.power_limits.answer = [](auto, auto, smi::PowerLimits* limits) {
    return give(&limits->microwatts, 750'000'000);
  };
  library.xgmi_links.answer = [](auto, smi::XgmiLinks* links) {
    return give(links, {3, {2, smi::link_is_up, smi::link_is_down}, {}});
  };
  library.violations.answer = [](auto, smi::Violations* active) { return give(&active->hot_memory, 1); };
  const pg::CardStatus status = smi::read_amd_smi_status(library, nullptr, {6, 4}, "");
  CHECK((status.ecc.is_enabled == true && status.ecc.corrected == 5U && status.ecc.uncorrected == 2U));
  CHECK((status.repairs.retired_pages == 2U && status.repairs.is_pending == true &&
         status.repairs.has_failed == false));
  CHECK(status.power_limit_watts == 750);
  CHECK(status.throttling == Throttles{pg::Throttle::thermal});
  const pg::CardStatus::Fabric fabric = status.fabric.value_or(pg::CardStatus::Fabric());
  REQUIRE(fabric.links.size() == 2);
  CHECK((fabric.errors == 129U && fabric.links[1].number == 2 && fabric.links[1].is_up == false));
  CHECK(!smi::read_amd_smi_status(library, nullptr, {6, 2}, "").throttling);

  MockRocmSmi older;
  older.processes.answer = [](smi::RocmSmiProcess* processes, std::uint32_t* count) {
    for (std::uint32_t id = 0; id < 2 && processes != nullptr; ++id) processes[id].id = 10 + id;
    return give(count, 2);
  };
  older.cards_of_process.answer = [](std::uint32_t id, std::uint32_t* cards, std::uint32_t* count) {
    return give(cards, id - 10) + give(count, 1);
  };
  const auto processes = smi::read_rocm_smi_processes(older, 1).value_or(std::vector<pg::GpuProcess>());
  REQUIRE(processes.size() == 1);
  CHECK((processes[0].id == 11 && !processes[0].memory_bytes));
}
