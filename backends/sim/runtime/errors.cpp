// Runtime calls: errors and versions.
#include <utility>

#include "sim/library_errors.hpp"
#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

namespace {

// As CUDA writes them: 1000 * major + 10 * minor. The old driver is older than the runtime.
constexpr int simulated_runtime_version = 12000;
constexpr int simulated_driver_version = 13000;
constexpr int simulated_old_driver_version = 11000;

}  // namespace

void polygpu::sim::set_last_error(polygpuSimError_t error) noexcept { note_result(error); }

polygpuSimError_t polygpuSimGetLastError() {
  const Error error = polygpuSimPeekAtLastError();
  host_thread().last_error = polygpuSimSuccess;
  return error;
}

polygpuSimError_t polygpuSimPeekAtLastError() {
  const Error fault = Machine::instance().kernel_fault;
  return fault != polygpuSimSuccess ? fault : host_thread().last_error;
}

const char* polygpuSimGetErrorName(polygpuSimError_t error) {
  switch (error) {
#define PG_ERROR(cuda, hip, number, text) \
  case number: return "polygpuSim" #cuda;
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>
  }
  return Machine::instance().config.is_amd() ? "hipErrorUnknown" : "unrecognized error code";
}

const char* polygpuSimGetErrorString(polygpuSimError_t error) {
  const std::string& config_error = Machine::instance().config_error;
  if (error == polygpuSimErrorInitializationError && !config_error.empty()) return config_error.c_str();
  switch (error) {
#define PG_ERROR(cuda, hip, number, text) \
  case number: return text;
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>
  }
  return Machine::instance().config.is_amd() ? "unknown error" : "unrecognized error code";
}

polygpuSimError_t polygpuSimDriverGetVersion(int* version) {
  if (version == nullptr) return note_result(polygpuSimErrorInvalidValue);
  switch (Machine::instance().config.driver) {
    case Driver::ok: *version = simulated_driver_version; break;
    case Driver::old: *version = simulated_old_driver_version; break;
    case Driver::missing: *version = 0; break;
  }
  return polygpuSimSuccess;
}

polygpuSimError_t polygpuSimRuntimeGetVersion(int* version) {
  if (version == nullptr) return note_result(polygpuSimErrorInvalidValue);
  *version = simulated_runtime_version;
  return polygpuSimSuccess;
}
