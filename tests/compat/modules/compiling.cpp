// NVRTC.
#define NVRTC_GET_TYPE_NAME 1
#include <nvrtc.h>

#include <algorithm>
#include <array>

#include "parts.hpp"

namespace {

constexpr const char* cuda_kernels = R"source(
typedef unsigned long long uint64_t;  // The C library's is unsigned long.
namespace std {
template <class T> struct remove_const { typedef T type; };
}
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <sizes/tile.h>
#include "../beside.h"

#if defined(__CUDA_ARCH__) && defined(__CUDACC_RTC__) && !defined(UNWANTED)
constexpr int is_device_pass = 1;
#endif

__device__ int launches = 100;
__managed__ int managed = 7;
namespace tables {
__constant__ float weights[3] = {1, 2, 3};
}

// With no qualifier, and with a macro that would break the standard library's headers.
int lane_plus(int amount) {
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane + amount + traits_type;
}

extern "C" __global__ void count(char small, int* count, short middle) {
  *count = ++launches + small + middle;
}

extern "C" __global__ void language(int* results) {
  const std::remove_const<int>::type lane = lane_plus(tile + beside + first);
  if (threadIdx.x != 1) return;
  results[0] = lane;
  results[1] = is_device_pass + SUM(1, 2) + managed;
  results[2] = __half2float(__hmul(__float2half(tables::weights[2]), __float2half(4)));
}

template <class T, int factor>
__global__ void __launch_bounds__(64) reverse(T* values, uint64_t added) {
  extern __shared__ int held[];
  __shared__ int kept[25];
  held[threadIdx.x] = values[threadIdx.x];
  kept[threadIdx.x] = factor;
  __syncthreads();
  values[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x] * kept[0] + added;
}

static __global__ void rotate(int* values) {
  const int next = values[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  values[blockIdx.x] = next;
}
)source";

std::string log_of(nvrtcProgram program) {
  std::size_t bytes = 0;
  SUCCEED(nvrtcGetProgramLogSize(program, &bytes));
  std::vector<char> log(bytes);
  SUCCEED(nvrtcGetProgramLog(program, log.data()));
  return log.data();
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

/// It destroys the program.
Compiled results_of(nvrtcProgram program, const std::vector<const char*>& options,
                    const std::vector<std::string>& expressions) {
  for (const std::string& expression : expressions)
    SUCCEED(nvrtcAddNameExpression(program, expression.c_str()));
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::cout << log_of(program);
  SUCCEED(result);

  Compiled compiled;
  std::size_t bytes = 0;
  SUCCEED(nvrtcGetPTXSize(program, &bytes));
  std::vector<char> ptx(bytes);
  SUCCEED(nvrtcGetPTX(program, ptx.data()));
  compiled.ptx = ptx.data();
  SUCCEED(nvrtcGetCUBINSize(program, &bytes));
  compiled.cubin.resize(bytes);
  if (bytes != 0) SUCCEED(nvrtcGetCUBIN(program, compiled.cubin.data()));
  const char* name = nullptr;
  for (const std::string& expression : expressions) {
    SUCCEED(nvrtcGetLoweredName(program, expression.c_str(), &name));
    compiled.lowered_names[expression] = name;
  }
  show("after compiling", nvrtcGetErrorString(nvrtcAddNameExpression(program, "count")),
       nvrtcGetErrorString(nvrtcGetLoweredName(program, "other", &name)));
  SUCCEED(nvrtcDestroyProgram(&program));
  return compiled;
}

}  // namespace

Compiled compile_kernels(const std::string& architecture) {
  const std::array headers{"constexpr int tile = 10;", "constexpr int beside = 200;",
                           "constexpr int first = 3000;"};
  const std::array names{"sizes/tile.h", "../beside.h", "first.h"};
  nvrtcProgram program = nullptr;
  SUCCEED(
      nvrtcCreateProgram(&program, cuda_kernels, "kernels.cu", names.size(), headers.data(), names.data()));
  std::string type;
  SUCCEED(nvrtcGetTypeName<int>(&type));
  Compiled compiled = results_of(
      program,
      {TOOLKIT_OPTIONS "-arch", architecture.c_str(), "-Dtraits_type=0", "-DSUM(a,b)=a+b", "-DUNWANTED",
       "-UUNWANTED", "--pre-include=first.h", "-std=c++17", "-default-device", "--use_fast_math", "-G"},
      {"reverse<" + type + ", 2>", "&rotate", "&tables::weights", "&launches"});
  for (const char* expression : {"reverse<int, 2>", "&tables::weights", "&launches"})
    show(expression, compiled.lowered_names.at(expression));
  return compiled;
}

Compiled compile_one_kernel(const char* source) {
  nvrtcProgram program = nullptr;
  SUCCEED(nvrtcCreateProgram(&program, source, "one.cu", 0, nullptr, nullptr));
  return results_of(program, {"-G"}, {});
}

void show_compiler_errors() {
  int major = 0, minor = 0, count = 0;
  SUCCEED(nvrtcVersion(&major, &minor));
  SUCCEED(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> architectures(static_cast<std::size_t>(count));
  SUCCEED(nvrtcGetSupportedArchs(architectures.data()));
  show("the compiler", major >= 12, std::ranges::count(architectures, 90));

  const char *header = "\n\n#error in the header", *name = "wrong.h", *lowered = nullptr;
  nvrtcProgram program = nullptr;
  show("no source", nvrtcGetErrorString(nvrtcCreateProgram(&program, nullptr, "", 0, nullptr, nullptr)));
  SUCCEED(nvrtcCreateProgram(&program, "#include \"wrong.h\"", nullptr, 1, &header, &name));
  for (const char* option : {"--frobnicate", "-arch=sm_11", "-std=c++99", "-ftz=yes"}) {
    const nvrtcResult result = nvrtcCompileProgram(program, 1, &option);
    show(option, nvrtcGetErrorString(result), has(log_of(program), "nvrtc: error"));
  }
  const nvrtcResult result = nvrtcCompileProgram(program, 0, nullptr);
  const std::string log = log_of(program);
  show("wrong source", nvrtcGetErrorString(result), has(log, "wrong.h:3") || has(log, "wrong.h(3)"),
       nvrtcGetErrorString(nvrtcGetLoweredName(program, "kernel", &lowered)));
  SUCCEED(nvrtcDestroyProgram(&program));
  show("destroyed", nvrtcGetErrorString(nvrtcDestroyProgram(&program)));
}
