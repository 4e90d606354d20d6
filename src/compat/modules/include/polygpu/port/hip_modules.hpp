// HIP's modules, on CUDA and the simulator. hip_runtime.h includes it.
#pragma once

#include <polygpu/port/hip_dialect.hpp>

using hipModule_t = struct ihipModule_t*;
using hipFunction_t = struct ihipModuleSymbol_t*;

// NOLINTBEGIN(performance-enum-size): both have the driver API's numbers and size.
enum hipJitOption {
  hipJitOptionMaxRegisters,
  hipJitOptionThreadsPerBlock,
  hipJitOptionWallTime,
  hipJitOptionInfoLogBuffer,
  hipJitOptionInfoLogBufferSizeBytes,
  hipJitOptionErrorLogBuffer,
  hipJitOptionErrorLogBufferSizeBytes,
  hipJitOptionOptimizationLevel,
  hipJitOptionTargetFromContext,
  hipJitOptionTarget,
  hipJitOptionFallbackStrategy,
  hipJitOptionGenerateDebugInfo,
  hipJitOptionLogVerbose,
  hipJitOptionGenerateLineInfo,
  hipJitOptionCacheMode,
  hipJitOptionSm3xOpt,
  hipJitOptionFastCompile,
  hipJitOptionNumOptions
};

enum hipFunction_attribute {
  HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
  HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
  HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
  HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
  HIP_FUNC_ATTRIBUTE_NUM_REGS,
  HIP_FUNC_ATTRIBUTE_PTX_VERSION,
  HIP_FUNC_ATTRIBUTE_BINARY_VERSION,
  HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA,
  HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
  HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
  HIP_FUNC_ATTRIBUTE_MAX
};
// NOLINTEND(performance-enum-size)

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)0x01)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)0x02)
#define HIP_LAUNCH_PARAM_END ((void*)0x03)

namespace polygpu::port::hip_dialect {

Error_t hipModuleLoad(hipModule_t* module, const char* path);
Error_t hipModuleLoadData(hipModule_t* module, const void* image);
Error_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned count, hipJitOption* options,
                            void** values);
Error_t hipModuleLoadFatBinary(hipModule_t* module, const void* image);
Error_t hipModuleUnload(hipModule_t module);
Error_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name);
Error_t hipModuleGetGlobal(hipDeviceptr_t* memory, std::size_t* bytes, hipModule_t module, const char* name);
Error_t hipGetFuncBySymbol(hipFunction_t* function, const void* kernel);
Error_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function);

Error_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                              unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                              Stream_t stream, void** arguments, void** extra);
Error_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned shared_bytes, Stream_t stream,
                                         void** arguments);

Error_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int threads,
                                                           std::size_t shared_bytes);
Error_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function,
                                                                    int threads, std::size_t shared_bytes,
                                                                    unsigned flags);
Error_t hipModuleOccupancyMaxPotentialBlockSize(int* least_grid, int* best_threads, hipFunction_t function,
                                                std::size_t shared_bytes, int thread_limit);
Error_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* least_grid, int* best_threads,
                                                         hipFunction_t function, std::size_t shared_bytes,
                                                         int thread_limit, unsigned flags);

}  // namespace polygpu::port::hip_dialect
