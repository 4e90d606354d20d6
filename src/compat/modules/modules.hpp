// Modules, their functions and libraries. A CUmodule and a CUfunction are the seam's handles. A library is a
// module for each device, and it and its kernels have the handles that those have on the first device.
// Everything here throws Failure.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compat/driver/contexts.hpp"
#include "compat/modules/known_handles.hpp"

namespace polygpu::port::driver {

struct ModuleFacts {
  std::optional<CUdevice> device;  ///< None if it serves them all.
  CUlibrary library = nullptr;     ///< That owns it, if any does.
};

struct FunctionFacts {
  CUmodule module = nullptr;  ///< Null for a kernel of the program's own.
  std::string name{};
};

using Modules = KnownHandles<CUmodule, ModuleFacts>;
using Functions = KnownHandles<CUfunction, FunctionFacts>;
using Libraries = KnownHandles<CUlibrary, std::vector<CUmodule>>;

template <class Table, class Handle>
auto facts_of(Handle handle) {
  auto facts = Table::instance().find(handle);
  if (!facts) throw Failure{CUDA_ERROR_INVALID_HANDLE};
  return *std::move(facts);
}

/// Makes a device's primary context current for its lifetime, if it is given a device.
class OnDevice {
 public:
  explicit OnDevice(std::optional<CUdevice> device) : has_pushed_(device.has_value()) {
    if (device) require_success(cuCtxPushCurrent(primary_context(*device)));
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (has_pushed_) static_cast<void>(cuCtxPopCurrent(nullptr));
  }

 private:
  static void require_success(CUresult result) { require(result == CUDA_SUCCESS, result); }

  bool has_pushed_;
};

// ---- loading.cpp

/// The options of one load, which it borrows.
struct JitOptions {
  JitOptions(unsigned count, const CUjit_option* given, void** given_values);

  /// Fills the logs. `error` is empty after a success.
  void report(const std::string& error) const;

  std::span<const CUjit_option> options;
  void** values;
};

/// The content of a file, once it is known to be no image that is cut off.
std::string read_image(const char* path);
/// Loads onto the current device. The caller adds it to Modules.
CUmodule load_image(const void* image, const JitOptions& options);

// ---- modules.cpp

void unload_module(CUmodule module);
CUfunction function_in(CUmodule module, const char* name);
/// Either output may be null.
void read_global(CUdeviceptr* memory, size_t* bytes, CUmodule module, const char* name);

// ---- libraries.cpp

/// The function that the current device runs for a handle, which may also be a library's kernel.
CUfunction on_current_device(CUfunction function);

}  // namespace polygpu::port::driver
