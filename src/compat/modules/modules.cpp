// The calls that load modules, and find what is in them.
#include "compat/modules/modules.hpp"

#include <polygpu/port/function_by_symbol.hpp>

#include "compat/modules/platform.hpp"
#include "seam/modules.hpp"

namespace polygpu::port::driver {
namespace {

backend::Module in_seam(CUmodule module) { return reinterpret_cast<backend::Module>(module); }

void load_in_context(CUmodule* module, const void* image, const JitOptions& options) {
  require(module != nullptr);
  const CUdevice device = device_of(current_context());
  *module = load_image(image, options);
  Modules::instance().add(*module, {device});
}

}  // namespace

void unload_module(CUmodule module) {
  const OnDevice selected(facts_of<Modules>(module).device);
  require(Modules::instance().remove(module), CUDA_ERROR_INVALID_HANDLE);
  Functions::instance().remove_if(
      [&](CUfunction, const FunctionFacts& facts) { return facts.module == module; });
  // Its kernels may still be queued, and HIP would take their code away.
  if (!platform::is_simulator) check(cudaDeviceSynchronize());
  require(backend::unload(in_seam(module)).ok(), CUDA_ERROR_UNKNOWN);
}

CUfunction function_in(CUmodule module, const char* name) {
  require(name != nullptr && *name != '\0');
  // HIP aborts unless the module's own device is current.
  const OnDevice selected(facts_of<Modules>(module).device);
  auto* function = reinterpret_cast<CUfunction>(backend::find_function(in_seam(module), name));
  require(function != nullptr, CUDA_ERROR_NOT_FOUND);
  Functions::instance().add(function, {module, name});
  return function;
}

void read_global(CUdeviceptr* memory, size_t* bytes, CUmodule module, const char* name) {
  require((memory != nullptr || bytes != nullptr) && name != nullptr && *name != '\0');
  const OnDevice selected(facts_of<Modules>(module).device);
  const std::span<std::byte> variable = platform::variable_in(module, name);
  if (memory != nullptr) *memory = address_of(variable.data());
  if (bytes != nullptr) *bytes = variable.size();
}

}  // namespace polygpu::port::driver

using namespace polygpu::port::driver;

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return run_in_context([&] { load_in_context(module, read_image(path).c_str(), {0, nullptr, nullptr}); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options,
                            void** values) {
  return run([&] { load_in_context(module, image, {count, options, values}); });
}

CUresult cuModuleUnload(CUmodule module) {
  return run([&] {
    require(facts_of<Modules>(module).library == nullptr, CUDA_ERROR_NOT_PERMITTED);
    unload_module(module);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return run([&] { output(function) = function_in(module, name); });
}

CUresult cuModuleGetGlobal(CUdeviceptr* memory, size_t* bytes, CUmodule module, const char* name) {
  return run([&] { read_global(memory, bytes, module, name); });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return run([&] { output(mode) = CU_MODULE_EAGER_LOADING; });
}

cudaError_t polygpu::port::cuda_dialect::cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  const CUresult result = run([&] {
    output(function) = platform::function_of_kernel(kernel);
    if (!Functions::instance().find(*function)) Functions::instance().add(*function, {});
  });
  return keep_error(result == CUDA_ERROR_NOT_FOUND ? cudaErrorInvalidDeviceFunction
                                                   : static_cast<cudaError_t>(result));
}
