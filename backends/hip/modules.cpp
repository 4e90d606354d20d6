// Code objects, and hiprtc.
#include "seam/modules.hpp"

#include "common/run_time_compiler.hpp"
#include "common/runtime.hpp"

namespace polygpu::backend {
namespace {

// Before ROCm 5.3 it was a part of the runtime.
const RunTimeCompiler& hiprtc() {
  const std::string suffix = ".so." + std::to_string(HIP_VERSION_MAJOR);
  static const RunTimeCompiler compiler(
      {POLYGPU_VENDOR_LIBRARY_DIR "/libhiprtc" + suffix, "libhiprtc" + suffix, "libamdhip64" + suffix},
      "hiprtc", "Code");
  return compiler;
}

}  // namespace

std::string_view compiler_name() noexcept { return "hiprtc"; }

bool has_compiler() { return hiprtc().is_present(); }

Status compile(const Source& source, const DeviceProperties& device, std::string& image, std::string& log) {
  return hiprtc().compile(source, device.architecture, image, log);
}

Status load_module(const std::string& image, Module& module, std::string& /*log*/) {
  return status_of(hipModuleLoadData(reinterpret_cast<hipModule_t*>(&module), image.data()));
}

Status unload(Module module) noexcept {
  return status_of(hipModuleUnload(reinterpret_cast<hipModule_t>(module)));
}

Function find_function(Module module, const char* name) noexcept {
  hipFunction_t function = nullptr;
  const bool is_found =
      status_of(hipModuleGetFunction(&function, reinterpret_cast<hipModule_t>(module), name)).ok();
  return is_found ? reinterpret_cast<Function>(function) : nullptr;
}

std::optional<std::vector<std::size_t>> parameter_sizes(Function) { return std::nullopt; }

Status launch(Function function, const LaunchShape& shape, void** arguments, Stream stream) noexcept {
  const dim3 grid = native(shape.grid);
  const dim3 block = native(shape.block);
  return status_of(hipModuleLaunchKernel(reinterpret_cast<hipFunction_t>(function), grid.x, grid.y, grid.z,
                                         block.x, block.y, block.z, static_cast<unsigned>(shape.shared_bytes),
                                         native(stream), arguments, nullptr));
}

}  // namespace polygpu::backend
