// HIP's modules, from the driver API. The handles are the driver's.
#include <hip/hip_runtime.h>

#include <array>

#include "compat/driver/from_hip.hpp"

namespace polygpu::port::hip_dialect {
namespace {

CUmodule in_driver(hipModule_t module) { return reinterpret_cast<CUmodule>(module); }
CUmodule* in_driver(hipModule_t* module) { return reinterpret_cast<CUmodule*>(module); }
CUfunction in_driver(hipFunction_t function) { return reinterpret_cast<CUfunction>(function); }
CUfunction* in_driver(hipFunction_t* function) { return reinterpret_cast<CUfunction*>(function); }

/// Where the kernel's last parameter ends. A driver before CUDA 12.4 cannot tell, and then it is `otherwise`.
std::size_t parameter_bytes_of(CUfunction function, std::size_t otherwise) {
#ifdef POLYGPU_PORT_ON_SIM
  auto* describe = &cuFuncGetParamInfo;
#else
  auto* describe =
      backend::nvidia::driver().find<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
          "cuFuncGetParamInfo");
#endif
  std::size_t end = 0, offset = 0, bytes = 0;
  for (std::size_t index = 0;; ++index) {
    const Error_t error = call_driver(describe, function, index, &offset, &bytes);
    if (error != hipSuccess) return error == hipErrorInvalidValue ? end : otherwise;
    end = offset + bytes;
  }
}

/// AMD's kernels need not ask for more shared memory than NVIDIA's get by default, and HIP has no call for
/// it.
void allow_shared_bytes(CUfunction function, unsigned bytes) {
  constexpr auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  if (bytes == 0 ||
      call_driver(POLYGPU_DRIVER_FUNCTION(cuFuncGetAttribute), &allowed, limit, function) != hipSuccess)
    return;
  // If this is refused, so is the launch.
  if (bytes > static_cast<unsigned>(allowed))
    call_driver(POLYGPU_DRIVER_FUNCTION(cuFuncSetAttribute), function, limit, static_cast<int>(bytes));
}

}  // namespace

Error_t hipModuleLoad(hipModule_t* module, const char* path) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuModuleLoad), in_driver(module), path);
}

Error_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuModuleLoadData), in_driver(module), image);
}

Error_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned count, hipJitOption* options,
                            void** values) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuModuleLoadDataEx), in_driver(module), image, count,
                     reinterpret_cast<CUjit_option*>(options), values);
}

Error_t hipModuleLoadFatBinary(hipModule_t* module, const void* image) {
  return hipModuleLoadData(module, image);
}

Error_t hipModuleUnload(hipModule_t module) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuModuleUnload), in_driver(module));
}

Error_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuModuleGetFunction), in_driver(function), in_driver(module),
                     name);
}

Error_t hipModuleGetGlobal(hipDeviceptr_t* memory, std::size_t* bytes, hipModule_t module, const char* name) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuModuleGetGlobal), reinterpret_cast<CUdeviceptr*>(memory),
                     bytes, in_driver(module), name);
}

Error_t hipGetFuncBySymbol(hipFunction_t* function, const void* kernel) {
  return cudaGetFuncBySymbol(in_driver(function), kernel);
}

Error_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  if (attribute >= HIP_FUNC_ATTRIBUTE_MAX) return hipErrorInvalidValue;
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuFuncGetAttribute), value,
                     static_cast<CUfunction_attribute>(attribute), in_driver(function));
}

Error_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                              unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                              Stream_t stream, void** arguments, void** extra) {
  std::size_t bytes = 0;
  std::array<void*, 5> for_driver{CU_LAUNCH_PARAM_BUFFER_POINTER, nullptr, CU_LAUNCH_PARAM_BUFFER_SIZE,
                                  &bytes, CU_LAUNCH_PARAM_END};
  if (extra != nullptr) {
    // AMD takes this one order alone.
    if (arguments != nullptr || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
        extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[3] == nullptr || extra[4] != HIP_LAUNCH_PARAM_END)
      return hipErrorInvalidValue;
    for_driver[1] = extra[1];
    // HIP's programs pass the size of a struct, and the driver would refuse the padding at its end.
    bytes = *static_cast<std::size_t*>(extra[3]);
    bytes = std::min(bytes, parameter_bytes_of(in_driver(function), bytes));
  }
  allow_shared_bytes(in_driver(function), shared_bytes);
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuLaunchKernel), in_driver(function), grid_x, grid_y, grid_z,
                     block_x, block_y, block_z, shared_bytes, stream, arguments,
                     extra != nullptr ? for_driver.data() : nullptr);
}

Error_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned shared_bytes, Stream_t stream,
                                         void** arguments) {
  allow_shared_bytes(in_driver(function), shared_bytes);
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuLaunchCooperativeKernel), in_driver(function), grid_x, grid_y,
                     grid_z, block_x, block_y, block_z, shared_bytes, stream, arguments);
}

Error_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int threads,
                                                           std::size_t shared_bytes) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes,
                                                                     0);
}

Error_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function,
                                                                    int threads, std::size_t shared_bytes,
                                                                    unsigned flags) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags), blocks,
                     in_driver(function), threads, shared_bytes, flags);
}

Error_t hipModuleOccupancyMaxPotentialBlockSize(int* least_grid, int* best_threads, hipFunction_t function,
                                                std::size_t shared_bytes, int thread_limit) {
  return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(least_grid, best_threads, function, shared_bytes,
                                                          thread_limit, 0);
}

Error_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* least_grid, int* best_threads,
                                                         hipFunction_t function, std::size_t shared_bytes,
                                                         int thread_limit, unsigned flags) {
  return call_driver(POLYGPU_DRIVER_FUNCTION(cuOccupancyMaxPotentialBlockSizeWithFlags), least_grid,
                     best_threads, in_driver(function), nullptr, shared_bytes, thread_limit, flags);
}

}  // namespace polygpu::port::hip_dialect
