// Runtime calls: errors and versions.
#include <utility>

#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

polygpuSimError_t polygpuSimGetLastError() {
  return std::exchange(host_thread().last_error, polygpuSimSuccess);
}

polygpuSimError_t polygpuSimPeekAtLastError() { return host_thread().last_error; }

const char* polygpuSimGetErrorName(polygpuSimError_t error) {
  switch (error) {
#define PG_ERROR(cuda, hip, number, text) \
  case number: return "polygpuSim" #cuda;
#include <polygpu/backend/names.inc>
  }
  return "unrecognized error code";
}

const char* polygpuSimGetErrorString(polygpuSimError_t error) {
  const std::string& config_error = Machine::instance().config_error;
  if (error == polygpuSimErrorInitializationError && !config_error.empty()) return config_error.c_str();
  switch (error) {
#define PG_ERROR(cuda, hip, number, text) \
  case number: return text;
#include <polygpu/backend/names.inc>
  }
  return "unrecognized error code";
}

polygpuSimError_t polygpuSimDriverGetVersion(int* version) {
  if (version == nullptr) return note_result(polygpuSimErrorInvalidValue);
  const Driver driver = Machine::instance().config.driver;
  *version = driver == Driver::ok ? 13000 : driver == Driver::old ? 11000 : 0;
  return polygpuSimSuccess;
}

polygpuSimError_t polygpuSimRuntimeGetVersion(int* version) {
  if (version == nullptr) return note_result(polygpuSimErrorInvalidValue);
  *version = 12000;
  return polygpuSimSuccess;
}
