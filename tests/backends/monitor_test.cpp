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

#define SAME_PLACE(Ours, our_member, Theirs, their_member) \
  CHECK(offsetof(Ours, our_member) == offsetof(Theirs, their_member))

TEST_CASE("our NVML declarations agree with nvml.h", "[backends]") {
#ifdef NVML_FI_MAX  // NVIDIA's own header has it, and the one for ported code does not.
  using namespace pg::backend::nvml;
  POLYGPU_NVML_FUNCTIONS(AGREES)
  CHECK(Memory().version == nvmlMemory_v2);
  CHECK(offsetof(Memory, used) == offsetof(nvmlMemory_v2_t, used));
  CHECK(offsetof(PciInfo, address) == offsetof(nvmlPciInfo_t, busId));
  CHECK(sizeof(PciInfo) == sizeof(nvmlPciInfo_t));
  CHECK(std::vector{gpu_sensor, nvlink_capability, switch_at_other_end} ==
        std::vector<int>{NVML_TEMPERATURE_GPU, NVML_P2P_CAPS_INDEX_NVLINK, NVML_NVLINK_DEVICE_TYPE_SWITCH});
  CHECK(std::vector{core_clock, memory_clock, corrected_errors, uncorrected_errors, since_driver_load,
                    over_lifetime, retired_for_corrected_errors, retired_for_uncorrected_error,
                    too_little_room, unsigned_type} ==
        std::vector<int>{NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_MEMORY_ERROR_TYPE_CORRECTED,
                         NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC, NVML_AGGREGATE_ECC,
                         NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS,
                         NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR, NVML_ERROR_INSUFFICIENT_SIZE,
                         NVML_VALUE_TYPE_UNSIGNED_INT});
  CHECK(std::vector{idle_bit, clock_setting_bits, power_limit_bit, hardware_bit, software_thermal_bit,
                    hardware_thermal_bit, power_brake_bit} ==
        std::vector<std::uint64_t>{
            nvmlClocksThrottleReasonGpuIdle,
            nvmlClocksThrottleReasonApplicationsClocksSetting | nvmlClocksThrottleReasonSyncBoost |
                nvmlClocksThrottleReasonDisplayClockSetting,
            nvmlClocksThrottleReasonSwPowerCap, nvmlClocksThrottleReasonHwSlowdown,
            nvmlClocksThrottleReasonSwThermalSlowdown, nvmlClocksThrottleReasonHwThermalSlowdown,
            nvmlClocksThrottleReasonHwPowerBrakeSlowdown});
  CHECK(nvlink_megabytes_per_second == NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON);
#ifdef NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS
  CHECK(nvlink_error_fields ==
        std::array<unsigned, 5>{NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY, NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY,
                                NVML_FI_DEV_NVLINK_ERROR_DL_CRC, NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS,
                                NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS});
#endif
  CHECK(std::vector{sizeof(Process), sizeof(Field)} ==
        std::vector{sizeof(nvmlProcessInfo_t), sizeof(nvmlFieldValue_t)});
  SAME_PLACE(Process, memory_bytes, nvmlProcessInfo_t, usedGpuMemory);
  SAME_PLACE(Field, scope, nvmlFieldValue_t, scopeId);
  SAME_PLACE(Field, type, nvmlFieldValue_t, valueType);
  SAME_PLACE(Field, result, nvmlFieldValue_t, nvmlReturn);
  SAME_PLACE(Field, value, nvmlFieldValue_t, value);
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
  CHECK(std::vector<int>{memory_block, xgmi_block, page_is_pending, page_cannot_be_retired} ==
        std::vector<int>{RSMI_GPU_BLOCK_UMC, RSMI_GPU_BLOCK_XGMI_WAFL, RSMI_MEM_PAGE_STATUS_PENDING,
                         RSMI_MEM_PAGE_STATUS_UNRESERVABLE});
  CHECK(std::vector{sizeof(BadPage), sizeof(RocmSmiProcess)} ==
        std::vector{sizeof(rsmi_retired_page_record_t), sizeof(rsmi_process_info_t)});
  SAME_PLACE(BadPage, state, rsmi_retired_page_record_t, status);
  SAME_PLACE(RocmSmiProcess, memory_bytes, rsmi_process_info_t, vram_usage);
  SAME_PLACE(ErrorCount, uncorrected, rsmi_error_count_t, uncorrectable_err);
#if RSMI_MAX_NUM_FREQUENCIES > 32  // from ROCm 6
  POLYGPU_NEWER_ROCM_SMI_FUNCTIONS(AGREES)
#endif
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
  CHECK(std::vector<int>{core_clock, memory_clock, memory_block, xgmi_block, page_is_pending,
                         page_cannot_be_retired, link_is_down, link_is_up, max_xgmi_links} ==
        std::vector<int>{AMDSMI_CLK_TYPE_GFX, AMDSMI_CLK_TYPE_MEM, AMDSMI_GPU_BLOCK_UMC,
                         AMDSMI_GPU_BLOCK_XGMI_WAFL, AMDSMI_MEM_PAGE_STATUS_PENDING,
                         AMDSMI_MEM_PAGE_STATUS_UNRESERVABLE, AMDSMI_XGMI_LINK_DOWN, AMDSMI_XGMI_LINK_UP,
                         AMDSMI_MAX_NUM_XGMI_LINKS});
  CHECK(std::vector{sizeof(BadPage), sizeof(AmdSmiProcess)} ==
        std::vector{sizeof(amdsmi_retired_page_record_t), sizeof(amdsmi_proc_info_t)});
  CHECK(std::max({sizeof(amdsmi_error_count_t), sizeof(amdsmi_clk_info_t), sizeof(amdsmi_power_cap_info_t),
                  sizeof(amdsmi_xgmi_link_status_t)}) <= sizeof(Words));
  CHECK(sizeof(amdsmi_violation_status_t) <= sizeof(Violations));
  SAME_PLACE(BadPage, state, amdsmi_retired_page_record_t, status);
  SAME_PLACE(AmdSmiProcess, id, amdsmi_proc_info_t, pid);
  SAME_PLACE(AmdSmiProcess, memory_bytes, amdsmi_proc_info_t, memory_usage.vram_mem);
  SAME_PLACE(ErrorCount, uncorrected, amdsmi_error_count_t, uncorrectable_count);
  SAME_PLACE(ClockRates, most_megahertz, amdsmi_clk_info_t, max_clk);
  SAME_PLACE(PowerLimits, default_microwatts, amdsmi_power_cap_info_t, default_power_cap);
  SAME_PLACE(XgmiLinks, states, amdsmi_xgmi_link_status_t, status);
  SAME_PLACE(Violations, hot_processor, amdsmi_violation_status_t, active_prochot_thrm);
  SAME_PLACE(Violations, power, amdsmi_violation_status_t, active_ppt_pwr);
  SAME_PLACE(Violations, hot_memory, amdsmi_violation_status_t, active_hbm_thrm);
#else
  test::report_skip("it needs amdsmi.h");
#endif
}
