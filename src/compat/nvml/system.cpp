// Starting and stopping NVML, its errors, and the versions.
#include <cuda.h>

#include <atomic>
#include <cstdio>
#include <fstream>
#include <set>

#include "compat/nvml/cards.hpp"

namespace polygpu::port::nvml {
namespace {

/// How many calls of nvmlInit have had no nvmlShutdown yet.
std::atomic<int> initializations = 0;

}  // namespace

bool is_initialized() noexcept { return initializations > 0; }

void report_once(const char* function, const std::string& cause) noexcept {
  const backend::Unobserved unobserved;
  static std::mutex mutex;
  static std::set<const char*>& functions =
      *new std::set<const char*>;  // NOLINT(bugprone-unhandled-exception-at-new)
  const std::scoped_lock lock(mutex);
  if (functions.insert(function).second) std::fprintf(stderr, "polygpu: %s: %s\n", function, cause.c_str());
}

}  // namespace polygpu::port::nvml

using namespace polygpu::port::nvml;

nvmlReturn_t nvmlInit_v2() {
  return run_at_any_time("nvmlInit", [] {
    static_cast<void>(all_cards());
    ++initializations;
  });
}

// The flags only let NVIDIA's library start without working GPUs, which ours does anyway.
nvmlReturn_t nvmlInitWithFlags(unsigned) { return nvmlInit_v2(); }

nvmlReturn_t nvmlShutdown() {
  for (int count = initializations; count > 0;) {
    if (initializations.compare_exchange_weak(count, count - 1)) return NVML_SUCCESS;
  }
  return NVML_ERROR_UNINITIALIZED;
}

const char* nvmlErrorString(nvmlReturn_t result) {
  switch (result) {
#define POLYGPU_NVML_RESULT(name, number, text) \
  case name: return text;
#include <polygpu/port/nvml_results.inc>
#undef POLYGPU_NVML_RESULT
  }
  return nvmlErrorString(NVML_ERROR_UNKNOWN);
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return run(__func__, [&] {
    require(version != nullptr);
    const std::string driver = polygpu::backend::driver_version();
    if (driver.empty()) refuse("the driver does not report its version");
    write_text(driver, version, length);
  });
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char* version, unsigned length) {
  return run_at_any_time(__func__, [&] { write_text(NVML_API_VERSION_STR ".0", version, length); });
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  return run(__func__, [&] {
    require(version != nullptr);
    *version = CUDA_VERSION;
  });
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return nvmlSystemGetCudaDriverVersion(version);
}

// Unlike the other texts, this one is cut to fit.
nvmlReturn_t nvmlSystemGetProcessName(unsigned process, char* name, unsigned length) {
  return run(__func__, [&] {
    require(name != nullptr && length > 0);
    std::ifstream arguments("/proc/" + std::to_string(process) + "/cmdline");
    std::string program;
    require(!std::getline(arguments, program, '\0').fail(), NVML_ERROR_NOT_FOUND);
    std::snprintf(name, length, "%s", program.c_str());
  });
}
