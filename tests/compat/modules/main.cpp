// The driver API's modules, libraries and launches. It prints the same for any number of devices. With an
// argument it makes that mistake, or only compiles.
#include <cuda.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "parts.hpp"

namespace {

std::string name_of(CUresult result) {
  const char* name = "no name";
  static_cast<void>(cuGetErrorName(result, &name));
  return name;
}

CUmodule loaded(const void* image) {
  CUmodule module = nullptr;
  SUCCEED(cuModuleLoadData(&module, image));
  return module;
}

CUfunction function_of(CUmodule module, const std::string& name) {
  CUfunction function = nullptr;
  SUCCEED(cuModuleGetFunction(&function, module, name.c_str()));
  return function;
}

template <class... Arguments>
CUresult launch(CUfunction function, unsigned threads, unsigned shared_bytes, Arguments... arguments) {
  std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared_bytes, nullptr, pointers.data(), nullptr);
}

template <class T>
T value_at(CUdeviceptr memory) {
  T value{};
  SUCCEED(cuMemcpyDtoH(&value, memory, sizeof value));
  return value;
}

/// Launches the kernel `count`, and returns its result.
int counted(CUfunction count) {
  const Results<int> result(1);
  SUCCEED(launch(count, 1, 0, char{0}, result.data(), short{0}));
  return value_at<int>(reinterpret_cast<CUdeviceptr>(result.data()));
}

void show_loading(const Compiled& compiled) {
  const std::string path =
      std::filesystem::temp_directory_path() / ("polygpu-test-" + std::to_string(getpid()) + ".ptx");
  std::ofstream(path) << compiled.ptx;
  CUmodule from_file = nullptr, with_logs = nullptr, none = nullptr;
  SUCCEED(cuModuleLoad(&from_file, path.c_str()));
  std::filesystem::remove(path);

  std::array<char, 100> errors{'?'};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_MAX_REGISTERS};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers so
  std::array<void*, 3> values{errors.data(), reinterpret_cast<void*>(errors.size()),
                              reinterpret_cast<void*>(64)};
  SUCCEED(
      cuModuleLoadDataEx(&with_logs, compiled.ptx.c_str(), options.size(), options.data(), values.data()));
  show("an empty log", std::strlen(errors.data()), values[1] == nullptr);

  CUfunction count = function_of(from_file, "count");
  const int first = counted(count), second = counted(count);
  show("each load has its own variables", first, second, counted(function_of(with_logs, "count")));
  CUmodule owner = nullptr;
  SUCCEED(cuFuncGetModule(&owner, count));
  show("a function", owner == from_file, count == function_of(from_file, "count"));

  SUCCEED(cuModuleUnload(with_logs));
  SUCCEED(cuModuleUnload(from_file));
  show("unloaded", name_of(launch(count, 1, 0, char{0}, nullptr, short{0})),
       name_of(cuModuleUnload(from_file)));
  show("no image", name_of(cuModuleLoad(&none, path.c_str())), name_of(cuModuleLoadData(&none, "words")),
       name_of(cuModuleLoadData(&none, nullptr)));
}

void show_variables(CUmodule module, const Compiled& compiled) {
  CUdeviceptr weights = 0, managed = 0;
  std::size_t bytes = 0;
  const float weight = 5;
  SUCCEED(cuModuleGetGlobal(&weights, &bytes, module, compiled.lowered_names.at("&tables::weights").c_str()));
  SUCCEED(cuModuleGetGlobal(&managed, nullptr, module, "managed"));
  show("variables", bytes, value_at<float>(weights), value_at<int>(managed));
  SUCCEED(cuMemcpyHtoD(weights + 2 * sizeof weight, &weight, sizeof weight));
  const Results<int> results(3);
  SUCCEED(launch(function_of(module, "language"), 2, 0, results.data()));
  results.show("the language");

  CUfunction function = nullptr;
  show("absent", name_of(cuModuleGetGlobal(&weights, &bytes, module, "absent")),
       name_of(cuModuleGetFunction(&function, module, "launches")));
}

void show_buffers(CUfunction count) {
  const Results<int> result(1);
  struct {
    char small;
    int* count;
    short middle;
  } arguments{1, result, 20};
  const auto launch_with = [&](std::size_t bytes) {
    std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_BUFFER_POINTER,
                               &arguments, CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data());
  };
  SUCCEED(launch_with(2 * sizeof(int*) + sizeof(short)));
  result.show("arguments in a buffer");
#ifndef POLYGPU_PORT_ON_HIP  // AMD does not describe parameters.
  SUCCEED(launch_with(sizeof arguments) != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  SUCCEED(launch_with(0) != CUDA_ERROR_INVALID_VALUE);
#endif
}

void show_module_launches(CUfunction reverse, CUfunction rotate) {
  Results<int> values(3);
  const std::array initial{1, 2, 3};
  CHECK(cudaMemcpy(values, initial.data(), sizeof initial, cudaMemcpyHostToDevice));
  SUCCEED(cuFuncSetAttribute(reverse, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  SUCCEED(cuFuncSetCacheConfig(reverse, CU_FUNC_CACHE_PREFER_SHARED));
  SUCCEED(launch(reverse, 3, 60000, values.data(), 10ULL));
  values.show("a template");
  show("refused", name_of(launch(reverse, 0, 0, values.data(), 0ULL)),
       name_of(launch(reverse, 1, 1 << 20, values.data(), 0ULL)), name_of(launch(nullptr, 1, 0)));

  int* memory = values;
  void* argument = static_cast<void*>(&memory);
  SUCCEED(cuLaunchCooperativeKernel(rotate, 3, 1, 1, 1, 1, 1, 0, nullptr, &argument));
  values.show("cooperative");
  CUlaunchAttribute attribute{};
  attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  attribute.value.cooperative = 1;
  CUlaunchConfig config{3, 1, 1, 1, 1, 1, 0, nullptr, &attribute, 1};
  SUCCEED(cuLaunchKernelEx(&config, rotate, &argument, nullptr));
  values.show("with attributes");
  config.gridDimX = 1000000;
  show("too large", name_of(cuLaunchKernelEx(&config, rotate, &argument, nullptr)));
}

void show_occupancy(CUfunction reverse) {
  int most_threads = 0, static_bytes = 0, grid = 0, threads = 0, blocks = 0, fewer_blocks = 0;
  std::size_t room = 0;
  SUCCEED(cuFuncGetAttribute(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, reverse));
  SUCCEED(cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, reverse));
  show("attributes", most_threads, static_bytes >= 100,
       name_of(cuFuncSetAttribute(reverse, CU_FUNC_ATTRIBUTE_NUM_REGS, 1)));
  const auto bytes_for = [](int count) { return static_cast<std::size_t>(count) * sizeof(int); };
  SUCCEED(cuOccupancyMaxPotentialBlockSize(&grid, &threads, reverse, bytes_for, 0, 0));
  SUCCEED(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, threads, bytes_for(threads)));
  SUCCEED(cuOccupancyMaxActiveBlocksPerMultiprocessor(&fewer_blocks, reverse, threads, 40000));
  SUCCEED(cuOccupancyAvailableDynamicSMemPerBlock(&room, reverse, 8, threads));
  show("occupancy", threads, grid % blocks, fewer_blocks < blocks, room > 4000 && room < 40000);
}

void show_library(const Compiled& compiled) {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  CUmodule module = nullptr;
  CUdeviceptr launches = 0;
  int devices = 0, most_threads = 0;
  SUCCEED(cuLibraryLoadData(&library, compiled.cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  SUCCEED(cuLibraryGetKernel(&kernel, library, "count"));
  SUCCEED(cuKernelGetAttribute(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0));
  SUCCEED(cuDeviceGetCount(&devices));
  bool has_own_variables = true;
  for (int device = devices - 1; device >= 0; --device) {
    CHECK(cudaSetDevice(device));
    has_own_variables = has_own_variables && counted(reinterpret_cast<CUfunction>(kernel)) == 101;
  }
  SUCCEED(cuKernelGetFunction(&function, kernel));
  SUCCEED(cuLibraryGetModule(&module, library));
  SUCCEED(cuLibraryGetGlobal(&launches, nullptr, library, "launches"));
  const int count = counted(function), from_module = counted(function_of(module, "count"));
  show("a library", most_threads, has_own_variables, count, from_module, value_at<int>(launches),
       name_of(cuModuleUnload(module)));
  SUCCEED(cuLibraryUnload(library));
}

int make_mistake(const std::string& mistake) {
  CHECK(cudaSetDevice(0));
  CUmodule module = nullptr;
  if (mistake == "race") {
    module = loaded(
        compile_one_kernel("extern \"C\" __global__ void race(int* x) {\n*x = threadIdx.x; }").ptx.c_str());
    SUCCEED(launch(function_of(module, "race"), 64, 0, Results<int>(1).data()));
    return 0;
  }
  const std::map<std::string, std::string> images{
      {"ptx", ".version 8.0\n.target sm_80\n"},
      {"fatbin", "\x50\xed\x55\xba"},
      {"newer", "// polygpu module 2 sim 0 0\n"},
      {"cut", "// polygpu module 1 sim 8 0\nAAAA"},
      {"damaged", "// polygpu module 1 sim 4 0\nAAAA"},
      {"amd", "// polygpu module 1 hip 0 14695981039346656037\n"}};
  std::cerr << name_of(cuModuleLoadData(&module, images.at(mistake).c_str()));
  return 1;
}

}  // namespace

int main(int count, char** arguments) {
  if (count > 1 && arguments[1] != std::string("only-compile")) return make_mistake(arguments[1]);
  show_compiler_errors();
  const std::vector<char> hip_code = compile_hip_kernels(count == 1);
  if (count > 1) return compile_kernels("sm_80").lowered_names.size() == 4 ? 0 : 1;

  cudaDeviceProp device{};
  CHECK(cudaFree(nullptr));  // which makes a context
  CHECK(cudaGetDeviceProperties(&device, 0));
  const Compiled compiled = compile_kernels("sm_" + std::to_string(10 * device.major + device.minor));
  show_loading(compiled);
  CUmodule module = loaded(compiled.cubin.data());
  CUfunction reverse = function_of(module, compiled.lowered_names.at("reverse<int, 2>"));
  show_variables(module, compiled);
  show_buffers(function_of(module, "count"));
  show_module_launches(reverse, function_of(module, compiled.lowered_names.at("&rotate")));
  show_occupancy(reverse);
  show_library(compiled);
  show_hip_module(hip_code);
}
