// hiprtc and HIP's modules.
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <array>

#include "parts.hpp"

namespace {

constexpr const char* hip_kernels = R"(
__device__ int total = 0;
template <class T>
__global__ void exchange(T* values, char added) {
  values[threadIdx.x] = __shfl_xor(values[threadIdx.x], 1) * FACTOR + added;
  atomicAdd(&total, 1);
}
)";
constexpr const char* exchange_symbol = "_Z8exchangeIiEvPT_c";

}  // namespace

std::vector<char> compile_hip_kernels(bool has_device) {
  hiprtcProgram program = nullptr;
  SUCCEED(hiprtcCreateProgram(&program, hip_kernels, "kernels.hip", 0, nullptr, nullptr));
  SUCCEED(hiprtcAddNameExpression(program, "exchange<int>"));
  hipDeviceProp_t device{};
  if (has_device) SUCCEED(hipGetDeviceProperties(&device, 0));
  const std::string target =
      std::string("--gpu-architecture=") + (has_device ? device.gcnArchName : "gfx90a");
  std::array options{target.c_str(), "-DFACTOR=10", "-O0", "-std=c++17"};
  const hiprtcResult result = hiprtcCompileProgram(program, options.size(), options.data());
  const char* name = nullptr;
  std::size_t bytes = 0;
  SUCCEED(hiprtcGetProgramLogSize(program, &bytes));
  std::vector<char> log(bytes + 1);
  if (result != HIPRTC_SUCCESS && hiprtcGetProgramLog(program, log.data()) == HIPRTC_SUCCESS)
    std::cout << log.data();
  SUCCEED(result);
  SUCCEED(hiprtcGetLoweredName(program, "exchange<int>", &name));
  SUCCEED(std::string(name).compare(exchange_symbol));
  SUCCEED(hiprtcGetCodeSize(program, &bytes));
  std::vector<char> code(bytes);
  SUCCEED(hiprtcGetCode(program, code.data()));
  SUCCEED(hiprtcDestroyProgram(&program));
  return code;
}

void show_hip_module(const std::vector<char>& code) {
  hipModule_t module = nullptr;
  hipFunction_t function = nullptr, absent = nullptr;
  SUCCEED(hipModuleLoadData(&module, code.data()));
  SUCCEED(hipModuleGetFunction(&function, module, exchange_symbol));

  const Results<int> values(2);
  const std::array initial{1, 2};
  SUCCEED(hipMemcpy(values, initial.data(), sizeof initial, hipMemcpyHostToDevice));
  struct {
    int* values;
    char added;
  } arguments{values, 3};
  std::size_t bytes = sizeof arguments;  // with its padding
  std::array<void*, 5> extra{HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                             &bytes, HIP_LAUNCH_PARAM_END};
  std::array<void*, 2> pointers{static_cast<void*>(&arguments.values), &arguments.added};
  SUCCEED(hipModuleLaunchKernel(function, 1, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra.data()));
  SUCCEED(hipModuleLaunchKernel(function, 1, 1, 1, 2, 1, 1, 60000, nullptr, pointers.data(), nullptr));
  values.show("HIP's launches");

  hipDeviceptr_t variable = nullptr;
  int total = 0, most_threads = 0, grid = 0, threads = 0, blocks = 0;
  SUCCEED(hipModuleGetGlobal(&variable, &bytes, module, "total"));
  SUCCEED(hipMemcpyDtoH(&total, variable, bytes));
  SUCCEED(hipFuncGetAttribute(&most_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  SUCCEED(hipModuleOccupancyMaxPotentialBlockSize(&grid, &threads, function, 0, 128));
  SUCCEED(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, 0));
  show("HIP's module", total, most_threads, threads, grid % blocks,
       hipGetErrorName(hipModuleGetFunction(&absent, module, "absent")));
  static_cast<void>(hipGetLastError());
  SUCCEED(hipModuleUnload(module));
}
