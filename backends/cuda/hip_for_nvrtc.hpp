// What HIP's run-time source gets under NVRTC. That has no standard library, and so cannot read the porting
// headers.
#pragma once

#include <string>
#include <vector>

#include "seam/programs.hpp"

namespace polygpu::backend {

inline constexpr const char* hip_prelude = R"(
#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __HIP_PLATFORM_NVIDIA__ 1
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#include <polygpu/warp_macros.h>
)";

inline constexpr const char* hip_warp_macros = R"(
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(...) static_cast<unsigned long long>(__ballot_sync(__activemask(), __VA_ARGS__))
#define __any(...) __any_sync(__activemask(), __VA_ARGS__)
#define __all(...) __all_sync(__activemask(), __VA_ARGS__)
)";

inline std::vector<Program::File> hip_headers() {
  // CUDA's headers declare the same names, so the macros step aside for them.
  const auto standing_for = [](const std::string& header) {
    std::string text;
    for (const char* name : {"shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all"})
      text.append("#undef __").append(name) += '\n';
    return text + "#include <" + header + ">\n#include <polygpu/warp_macros.h>\n";
  };
  return {{"polygpu/warp_macros.h", hip_warp_macros},
          {"hip/hip_runtime.h", ""},
          {"hip/hip_fp16.h", standing_for("cuda_fp16.h")},
          {"hip/hip_cooperative_groups.h", standing_for("cooperative_groups.h")}};
}

}  // namespace polygpu::backend
