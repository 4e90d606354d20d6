// Modules through the driver API, and NVRTC. Shared with the hip backend on an NVIDIA GPU.
#include "seam/modules.hpp"

#include <cuda_runtime_api.h>

#include <array>

#include "common/run_time_compiler.hpp"
#include "common/text.hpp"
#include "cuda/driver.hpp"
#include "cuda/hip_for_nvrtc.hpp"

namespace polygpu::backend {
namespace {

using nvidia::status_of;

// The driver cuts its messages about an image off at this length.
constexpr std::size_t max_load_log_bytes = 8192;
// That CUDA 13 compiles for. It serves a machine with no GPU.
constexpr const char* oldest_architecture = "sm_75";

const RunTimeCompiler& nvrtc() {
  const std::string file = "libnvrtc.so." + std::to_string(CUDA_VERSION / 1000);
  static const RunTimeCompiler compiler({file, POLYGPU_VENDOR_LIBRARY_DIR "/" + file}, "nvrtc", "CUBIN");
  return compiler;
}

CUfunction native(Function function) { return reinterpret_cast<CUfunction>(function); }

}  // namespace

std::string_view compiler_name() noexcept { return "NVRTC"; }

bool has_compiler() { return nvrtc().is_present(); }

Status compile(const Source& source, const DeviceProperties& device, std::string& image, std::string& log) {
  return nvrtc().compile(source, device.architecture, image, log);
}

Status compile(const Program& program, const DeviceProperties& device, CompiledProgram& compiled) {
  const Program::Options& given = program.options;
  Program in_cuda = program;
  in_cuda.source.text = text::concat(hip_prelude, preamble_of(program), program.source.text);
  std::ranges::copy(hip_headers(), std::back_inserter(in_cuda.headers));

  os::Command options = given.arithmetic.for_nvidia();
  options.emplace_back(given.is_cxx20 ? "--std=c++20" : "--std=c++17");
  options.emplace_back("--include-path=" POLYGPU_VENDOR_INCLUDE_DIR);
  options.emplace_back("--include-path=" POLYGPU_VENDOR_INCLUDE_DIR "/cccl");
  for (const std::string& folder : given.include_folders) options.push_back("--include-path=" + folder);
  if (given.hides_warnings) options.emplace_back("--disable-warnings");
  // hiprtc's users leave constexpr functions and lambdas unmarked.
  options.emplace_back("--device-as-default-execution-space");

  std::string architecture = device.architecture.empty() ? oldest_architecture : device.architecture;
  if (given.capability) architecture = text::concat("sm_", *given.capability);
  return nvrtc().compile(in_cuda, architecture, options, compiled);
}

Status load_module(const char* image, Module& module, std::string& log) {
  std::array<char, max_load_log_bytes> messages{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers so
  std::array<void*, 2> values{messages.data(), reinterpret_cast<void*>(messages.size() - 1)};
  const CUresult result = POLYGPU_DRIVER_FUNCTION(cuModuleLoadDataEx)(
      reinterpret_cast<CUmodule*>(&module), image, options.size(), options.data(), values.data());
  log = messages.data();
  Status status = status_of(result);
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU) status.outcome = Outcome::no_kernel_image;
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) status.outcome = Outcome::driver_too_old;
  return status;
}

Status unload(Module module) noexcept {
  return status_of(POLYGPU_DRIVER_FUNCTION(cuModuleUnload)(reinterpret_cast<CUmodule>(module)));
}

Function find_function(Module module, const char* name) noexcept {
  CUfunction function = nullptr;
  const CUresult result =
      POLYGPU_DRIVER_FUNCTION(cuModuleGetFunction)(&function, reinterpret_cast<CUmodule>(module), name);
  return result == CUDA_SUCCESS ? reinterpret_cast<Function>(function) : nullptr;
}

std::optional<std::vector<std::size_t>> parameter_sizes(Function function) {
  // From the driver for CUDA 12.4.
  auto* const describe = nvidia::driver().find<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
      "cuFuncGetParamInfo");
  if (describe == nullptr) return std::nullopt;
  std::vector<std::size_t> sizes;
  std::size_t offset = 0;
  std::size_t size = 0;
  // The call fails after the last parameter.
  while (describe(native(function), sizes.size(), &offset, &size) == CUDA_SUCCESS) sizes.push_back(size);
  return sizes;
}

// The runtime's own launch takes longer the longer the kernel's name is, and a lambda's has hundreds of
// letters.
Function find_function(const detail::KernelEntry& kernel) noexcept {
  cudaFunction_t found = nullptr;
  if (cudaGetFuncBySymbol(&found, kernel.function) == cudaSuccess) return reinterpret_cast<Function>(found);
  static_cast<void>(cudaGetLastError());
  return nullptr;
}

Status launch(Function function, const LaunchShape& shape, void** arguments, Stream stream) noexcept {
  static const auto get_attribute = POLYGPU_DRIVER_FUNCTION(cuFuncGetAttribute);
  static const auto set_attribute = POLYGPU_DRIVER_FUNCTION(cuFuncSetAttribute);
  static const auto launch_kernel = POLYGPU_DRIVER_FUNCTION(cuLaunchKernel);
  const auto& [grid, block, shared_bytes] = shape;
  const auto narrow = [](std::size_t size) { return static_cast<unsigned>(size); };
  int allowed = 0;
  if (shared_bytes != 0)
    get_attribute(&allowed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, native(function));
  if (shared_bytes > static_cast<std::size_t>(allowed))
    set_attribute(native(function), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  static_cast<int>(shared_bytes));
  return status_of(launch_kernel(native(function), narrow(grid.x), narrow(grid.y), narrow(grid.z),
                                 narrow(block.x), narrow(block.y), narrow(block.z), narrow(shared_bytes),
                                 reinterpret_cast<CUstream>(stream), arguments, nullptr));
}

}  // namespace polygpu::backend
