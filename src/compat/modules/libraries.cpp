// Libraries and their kernels, which belong to no context.
#include "compat/modules/modules.hpp"
#include "compat/modules/platform.hpp"

namespace polygpu::port::driver {
namespace {

/// By device. One load serves all simulated devices, which have their own variables anyway.
std::vector<CUmodule> load_on_all_devices(const void* image, const JitOptions& options) {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  std::vector<CUmodule> modules;
  const auto add = [&](std::optional<CUdevice> device) {
    const OnDevice selected(device);
    modules.push_back(load_image(image, options));
    Modules::instance().add(modules.back(), {device, reinterpret_cast<CUlibrary>(modules.front())});
  };
  if (platform::is_simulator) {
    add(std::nullopt);
    return modules;
  }
  try {
    for (CUdevice device = 0; device < count; ++device) add(device);
  } catch (const Failure&) {
    for (CUmodule module : modules) unload_module(module);
    throw;
  }
  return modules;
}

void load_library(CUlibrary* library, const void* image, const JitOptions& options,
                  const CUlibraryOption* library_options, unsigned library_count) {
  require(library != nullptr && (library_options != nullptr || library_count == 0));
  for (const CUlibraryOption option : std::span(library_options, library_count))
    require(option == CU_LIBRARY_BINARY_IS_PRESERVED, CUDA_ERROR_NOT_SUPPORTED);
  const std::vector<CUmodule> modules = load_on_all_devices(image, options);
  *library = reinterpret_cast<CUlibrary>(modules.front());
  Libraries::instance().add(*library, modules);
}

CUmodule current_module_of(CUlibrary library) {
  const std::vector<CUmodule> modules = facts_of<Libraries>(library);
  const auto device = static_cast<std::size_t>(device_of(current_context()));
  return modules.at(platform::is_simulator ? 0 : device);
}

/// `call` takes the kernel's function on that device, which is then current.
template <class Call>
CUresult with_function_on(CUdevice device, CUkernel kernel, Call call) {
  return run([&] {
    const OnDevice selected(device);
    const CUresult result = call(reinterpret_cast<CUfunction>(kernel));
    require(result == CUDA_SUCCESS, result);
  });
}

}  // namespace

CUfunction on_current_device(CUfunction function) {
  const CUdevice device = device_of(current_context());
  const FunctionFacts facts = facts_of<Functions>(function);
  if (facts.module == nullptr) return function;
  const ModuleFacts module = facts_of<Modules>(facts.module);
  if (module.device.value_or(device) == device) return function;
  require(module.library != nullptr, CUDA_ERROR_INVALID_HANDLE);
  return function_in(current_module_of(module.library), facts.name.c_str());
}

}  // namespace polygpu::port::driver

using namespace polygpu::port::driver;

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options, void** values,
                           unsigned count, CUlibraryOption* library_options, void** /*library_values*/,
                           unsigned library_count) {
  return run([&] { load_library(library, image, {count, options, values}, library_options, library_count); });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options, void** values,
                               unsigned count, CUlibraryOption* library_options, void** /*library_values*/,
                               unsigned library_count) {
  return run([&] {
    load_library(library, read_image(path).c_str(), {count, options, values}, library_options, library_count);
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return run([&] {
    const std::vector<CUmodule> modules = facts_of<Libraries>(library);
    Libraries::instance().remove(library);
    for (CUmodule module : modules) unload_module(module);
  });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return run([&] { output(module) = current_module_of(library); });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return run([&] {
    output(kernel) = reinterpret_cast<CUkernel>(function_in(facts_of<Libraries>(library).front(), name));
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* memory, size_t* bytes, CUlibrary library, const char* name) {
  return run([&] { read_global(memory, bytes, current_module_of(library), name); });
}

CUresult cuLibraryGetManaged(CUdeviceptr* memory, size_t* bytes, CUlibrary library, const char* name) {
  return run([&] {
    // On AMD each device's module has one of its own, so they would not share it.
    require(platform::is_simulator, CUDA_ERROR_NOT_SUPPORTED);
    CUmodule module = facts_of<Libraries>(library).front();
    CUdeviceptr found = 0;
    read_global(&found, nullptr, module, name);
    cudaPointerAttributes facts{};
    check(cudaPointerGetAttributes(&facts, pointer_of(found)));
    require(facts.type == cudaMemoryTypeManaged, CUDA_ERROR_NOT_FOUND);
    read_global(memory, bytes, module, name);
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return run([&] { output(function) = on_current_device(reinterpret_cast<CUfunction>(kernel)); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
  return with_function_on(
      device, kernel, [&](CUfunction function) { return cuFuncGetAttribute(value, attribute, function); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return with_function_on(
      device, kernel, [&](CUfunction function) { return cuFuncSetAttribute(function, attribute, value); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device) {
  return with_function_on(device, kernel,
                          [&](CUfunction function) { return cuFuncSetCacheConfig(function, preference); });
}
