// Modules and functions are HIP's own.
#include <array>

#include "compat/modules/platform.hpp"

namespace polygpu::port::driver::platform {
namespace {

hipFunction_t in_hip(CUfunction function) { return reinterpret_cast<hipFunction_t>(function); }

}  // namespace

std::span<std::byte> variable_in(CUmodule module, const char* name) {
  hipDeviceptr_t memory = nullptr;
  std::size_t bytes = 0;
  check(hipModuleGetGlobal(&memory, &bytes, reinterpret_cast<hipModule_t>(module), name));
  return {static_cast<std::byte*>(memory), bytes};
}

CUfunction function_of_kernel([[maybe_unused]] const void* kernel) {
#if HIP_VERSION >= 60200000
  hipFunction_t function = nullptr;
  require(hipGetFuncBySymbol(&function, kernel) == hipSuccess, CUDA_ERROR_NOT_FOUND);
  return reinterpret_cast<CUfunction>(function);
#else
  throw Failure{CUDA_ERROR_NOT_SUPPORTED};
#endif
}

// HIP numbers them as CUDA does.
int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  check(hipFuncGetAttribute(&value, static_cast<hipFunction_attribute>(attribute), in_hip(function)));
  return value;
}

// A kernel may have all that there is without asking.
void allow_dynamic_shared_bytes(CUfunction function, int bytes) {
  require(bytes <= attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
}

int resident_blocks(CUfunction function, int threads, std::size_t shared_bytes) {
  int blocks = 0;
  check(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, in_hip(function), threads, shared_bytes));
  return blocks;
}

std::vector<Parameter> parameters_of(CUfunction /*function*/) { throw Failure{CUDA_ERROR_NOT_SUPPORTED}; }

void launch(CUfunction function, const Launch& launch) {
  const dim3 grid = launch.grid, block = launch.block;
  if (launch.is_cooperative) {
#if HIP_VERSION >= 50500000
    require(launch.buffer.empty(), CUDA_ERROR_NOT_SUPPORTED);
    return check(hipModuleLaunchCooperativeKernel(in_hip(function), grid.x, grid.y, grid.z, block.x, block.y,
                                                  block.z, launch.shared_bytes, launch.stream,
                                                  launch.arguments));
#else
    throw Failure{CUDA_ERROR_NOT_SUPPORTED};
#endif
  }
  std::size_t bytes = launch.buffer.size();
  std::array<void*, 5> extra{HIP_LAUNCH_PARAM_BUFFER_POINTER, launch.buffer.data(),
                             HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes, HIP_LAUNCH_PARAM_END};
  check(hipModuleLaunchKernel(in_hip(function), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                              launch.shared_bytes, launch.stream, launch.arguments,
                              bytes != 0 ? extra.data() : nullptr));
}

}  // namespace polygpu::port::driver::platform
