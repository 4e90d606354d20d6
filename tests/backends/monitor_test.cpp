// Our declarations of the monitoring libraries against their own headers, where those are installed.
#include <polygpu/backend/runtime.hpp>

#include "calling_convention.hpp"
#include "cuda/nvml.hpp"
#include "hip/smi.hpp"
#include "support.hpp"

#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <nvml.h>
#endif
#if __has_include(<rocm_smi/rocm_smi.h>)
#include <rocm_smi/rocm_smi.h>
#endif
#if __has_include(<amd_smi/amdsmi.h>)
#include <amd_smi/amdsmi.h>
#endif

#define AGREES(ours, theirs, parameters) \
  static_assert(test::is_called_alike<int parameters, decltype(theirs)>);

TEST_CASE("our NVML declarations agree with nvml.h", "[backends]") {
#if __has_include(<nvml.h>)
  using namespace pg::backend::nvml;
  POLYGPU_NVML_FUNCTIONS(AGREES)
  CHECK(Memory().version == nvmlMemory_v2);
  CHECK(offsetof(Memory, used) == offsetof(nvmlMemory_v2_t, used));
  CHECK(offsetof(PciInfo, address) == offsetof(nvmlPciInfo_t, busId));
  CHECK(sizeof(PciInfo) == sizeof(nvmlPciInfo_t));
  CHECK(std::vector{gpu_sensor, nvlink_capability, switch_at_other_end} ==
        std::vector<int>{NVML_TEMPERATURE_GPU, NVML_P2P_CAPS_INDEX_NVLINK, NVML_NVLINK_DEVICE_TYPE_SWITCH});
#else
  test::report_skip("it needs nvml.h");
#endif
}

TEST_CASE("our ROCm SMI declarations agree with rocm_smi.h", "[backends]") {
#if __has_include(<rocm_smi/rocm_smi.h>)
  using namespace pg::backend::smi;
  POLYGPU_ROCM_SMI_FUNCTIONS(AGREES)
  CHECK(
      std::vector<int>{video_memory, present_temperature, edge_sensor, junction_sensor} ==
      std::vector<int>{RSMI_MEM_TYPE_VRAM, RSMI_TEMP_CURRENT, RSMI_TEMP_TYPE_EDGE, RSMI_TEMP_TYPE_JUNCTION});
#else
  test::report_skip("it needs rocm_smi.h");
#endif
}

TEST_CASE("our AMD SMI declarations agree with amdsmi.h", "[backends]") {
#if __has_include(<amd_smi/amdsmi.h>)
  using namespace pg::backend::smi;
  POLYGPU_AMD_SMI_FUNCTIONS(AGREES)
  CHECK(std::max(sizeof(amdsmi_power_info_t), sizeof(amdsmi_engine_usage_t)) <= sizeof(Words));
  CHECK(std::vector<int>{gpus_alone, video_memory, present_temperature, edge_sensor, junction_sensor} ==
        std::vector<int>{AMDSMI_INIT_AMD_GPUS, AMDSMI_MEM_TYPE_VRAM, AMDSMI_TEMP_CURRENT,
                         AMDSMI_TEMPERATURE_TYPE_EDGE, AMDSMI_TEMPERATURE_TYPE_JUNCTION});
#else
  test::report_skip("it needs amdsmi.h");
#endif
}
