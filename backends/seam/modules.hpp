// The seam's kernels at run time. A module belongs to the device that is current when it is loaded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "seam/backend.hpp"

namespace polygpu::backend {

using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;

struct Source {
  const std::string& text;
  const std::string& name;
  const std::vector<std::string>& options;
};

std::string_view compiler_name() noexcept;
bool has_compiler();
/// Compiles for that device into `image`, with the compiler's messages in `log`. `unsupported` if there is no
/// compiler.
Status compile(const Source& source, const DeviceProperties& device, std::string& image, std::string& log);

/// The image must be whole, since as in the vendors' calls it has no size. `no_kernel_image` if it is valid,
/// but for another kind of device.
Status load_module(const char* image, Module& module, std::string& log);
Status unload(Module module) noexcept;
/// Null if there is none.
Function find_function(Module module, const char* name) noexcept;
/// A kernel of the program as the current device has loaded it, where that is quicker to launch. Otherwise
/// null.
Function find_function(const detail::KernelEntry& kernel) noexcept;
/// The size in bytes of each of the kernel's parameters, if the runtime can tell.
std::optional<std::vector<std::size_t>> parameter_sizes(Function function);
Status launch(Function function, const LaunchShape& shape, void** arguments, Stream stream) noexcept;

}  // namespace polygpu::backend
