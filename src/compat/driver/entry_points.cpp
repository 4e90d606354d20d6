// The driver as a whole: its version, its results, and its calls by name.
#include <string_view>

#include "compat/driver/calls.hpp"

namespace polygpu::port::driver {
namespace {

/// Null for a number that is none of the driver's results.
const char* name_of(int result) {
  switch (result) {
#define POLYGPU_DRIVER_RESULT(name, number) \
  case name: return #name;
#include <polygpu/port/driver_results.inc>
    default: return nullptr;
  }
}

}  // namespace

CUresult result_of(cudaError_t error) {
  if (error == cudaErrorInsufficientDriver) return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
  // The runtime's other errors of its own all name an argument that is wrong.
  return name_of(error) != nullptr ? static_cast<CUresult>(error) : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace polygpu::port::driver

using namespace polygpu::port::driver;

void* polygpu::port::driver_function(const char* name) {
  std::string_view wanted = name;
  // That is how NVIDIA's library exports the signatures of today.
  if (wanted.ends_with("_v2")) wanted.remove_suffix(3);
#define POLYGPU_DRIVER_CALL(call, parameters) \
  if (wanted == #call) return reinterpret_cast<void*>(&call);
#include <polygpu/port/driver_calls.inc>
  return nullptr;
}

CUresult cuInit(unsigned flags) {
  return run([&] {
    require(flags == 0);
    int count = 0;
    return cudaGetDeviceCount(&count);
  });
}

CUresult cuDriverGetVersion(int* version) {
  return run([&] { output(version) = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return run([&] {
    output(name) = name_of(error);
    require(*name != nullptr);
  });
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return run([&] {
    output(text) = nullptr;
    require(name_of(error) != nullptr);
    const bool is_mismatch = error == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    *text = cudaGetErrorString(is_mismatch ? cudaErrorInsufficientDriver : static_cast<cudaError_t>(error));
  });
}

// A name that is not found is no error: the function is then null.
CUresult cuGetProcAddress(const char* name, void** function, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* found) {
  return run([&] {
    require(name != nullptr);
    output(function) = polygpu::port::driver_function(name);
    if (found == nullptr) return;
    *found = *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  });
}
