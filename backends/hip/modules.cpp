// Code objects, and hiprtc.
#include "seam/modules.hpp"

#include <mutex>
#include <set>

#include "common/program_files.hpp"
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

/// HIP may go on reading a code object after it has loaded it.
const char* kept_copy_of(const std::string& code) {
  static PrivateMutex mutex;
  static auto& kept = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return kept.insert(code).first->data();
}

}  // namespace

std::string_view compiler_name() noexcept { return "hiprtc"; }

bool has_compiler() { return hiprtc().is_present(); }

Status compile(const Source& source, const DeviceProperties& device, std::string& image, std::string& log) {
  return hiprtc().compile(source, device.architecture, image, log);
}

Status load_module(const char* image, Module& module, std::string& log) try {
  if (os::image_starts_with(image, os::module_image_mark)) {
    const os::ModuleImage ours = os::unpack(image);
    if (ours.target != "hip") return for_other_package(ours.target, log);
    image = kept_copy_of(ours.code);
  }
  return status_of(hipModuleLoadData(reinterpret_cast<hipModule_t*>(&module), image));
} catch (const os::DamagedImage& error) {
  log = error.what();
  return {Outcome::failure, 0, "it is no whole image"};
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

Function find_function(const detail::KernelEntry& /*kernel*/) noexcept { return nullptr; }

Status launch(Function function, const LaunchShape& shape, void** arguments, Stream stream) noexcept {
  const dim3 grid = native(shape.grid);
  const dim3 block = native(shape.block);
  return status_of(hipModuleLaunchKernel(reinterpret_cast<hipFunction_t>(function), grid.x, grid.y, grid.z,
                                         block.x, block.y, block.z, static_cast<unsigned>(shape.shared_bytes),
                                         native(stream), arguments, nullptr));
}

}  // namespace polygpu::backend
