// Source is rewritten and compiled by the host's compiler into a shared library, which is its image. That
// finds the simulator's functions among those that the program exports.
#include "seam/modules.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <polygpu/sim/launch.hpp>

#include <cstdlib>
#include <filesystem>

#include "common/runtime.hpp"
#include "common/text.hpp"
#include "compiler/rewrite/launcher.hpp"

namespace polygpu::backend {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view image_mark = "polygpu sim module\n";

struct Header {
  const char* name;
  const char* content;
};

constexpr Header headers[] = {
#include "embedded_headers.inc"
};

bool is_program(const char* path) { return access(path, X_OK) == 0; }

/// `options` has spaces between them. The build takes them from flags.json.
os::Command host_compiler_with(std::string_view options) {
  os::Command command{is_program(POLYGPU_HOST_COMPILER) ? POLYGPU_HOST_COMPILER : "c++"};
  for (const std::string_view option : text::split(options, ' ')) command.emplace_back(option);
  return command;
}

bool build_module(const Source& source, ComputeCapability capability, const os::Scratch& scratch) {
  const fs::path folder = scratch / "include";  // by which the rewriter knows polygpu's own code
  for (const auto& [name, content] : headers) {
    fs::create_directories((folder / name).parent_path());
    os::write_file(folder / name, content);
  }
  std::string name = source.name;
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; });
  os::write_file(scratch / "module.cpp", "#line 1 \"" + name + "\"\n" + source.text);

  os::Command command = host_compiler_with(POLYGPU_MODULE_OPTIONS);
  command.insert(command.end(), {"-isystem", folder});
  // Left to itself, the rewriter takes the newest that the source builds for.
  if (capability.major < 9)
    command.push_back(text::concat("-DPOLYGPU_SIM_ARCHITECTURE=", capability.major, capability.minor));
  command.insert(command.end(), source.options.begin(), source.options.end());
  command.insert(command.end(), {"-o", scratch / "module.o", "-c", scratch / "module.cpp"});
  os::Command link = host_compiler_with(POLYGPU_MODULE_LINK_OPTIONS);
  link.insert(link.end(), {scratch / "module.o", "-o", scratch / "module.so"});
  return rewrite::compile(command, scratch / "log") == 0 && os::run(link, scratch / "log") == 0;
}

/// Where polygpu is itself in a library that was loaded privately, as by Python.
void share_own_symbols() {
  if (Dl_info own{}; dladdr(image_mark.data(), &own) != 0)
    dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

}  // namespace

std::string_view compiler_name() noexcept { return "the host compiler"; }

// NOLINTNEXTLINE(misc-redundant-expression): where that compiler built the library
bool has_compiler() { return is_program(POLYGPU_HOST_COMPILER) || is_program("/usr/bin/c++"); }

Status compile(const Source& source, const DeviceProperties& device, std::string& image,
               std::string& log) try {
  const os::Scratch scratch;
  const bool has_built = build_module(source, device.compute_capability, scratch);
  log = os::read_file(scratch / "log");
  if (!has_built) return {Outcome::failure, 0, "it does not compile"};
  image = std::string(image_mark) + os::read_file(scratch / "module.so");
  return {};
} catch (const std::runtime_error& error) {
  log = error.what();
  return unsupported("it could not be run");
}

Status load_module(const std::string& image, Module& module, std::string& log) try {
  if (!image.starts_with(image_mark))
    return unsupported(
        "simulated devices cannot run PTX or a GPU's machine code; give Module::compile the source");
  const os::Scratch scratch;
  os::write_file(scratch / "module.so", image.substr(image_mark.size()));
  share_own_symbols();
  module = static_cast<Module>(dlopen((scratch / "module.so").c_str(), RTLD_NOW | RTLD_LOCAL));
  if (module == nullptr) throw std::runtime_error(dlerror());
  return {};
} catch (const std::runtime_error& error) {
  log = error.what();
  return {Outcome::failure, 0, "the host could not load it"};
}

// The simulator goes on knowing its kernels and variables.
Status unload(Module) noexcept { return {}; }

Function find_function(Module module, const char* name) noexcept {
  void* address = dlsym(module, name);
  return sim::known_entry(address) != nullptr ? static_cast<Function>(address) : nullptr;
}

std::optional<std::vector<std::size_t>> parameter_sizes(Function function) {
  std::vector<std::size_t> sizes;
  if (const auto* entry = sim::known_entry(function)) {
    for (const std::size_t* size = entry->parameter_sizes; *size != 0; ++size) sizes.push_back(*size);
  }
  return sizes;
}

Status launch(Function function, const LaunchShape& shape, void** arguments, Stream stream) noexcept {
  if (shape.shared_bytes != 0) static_cast<void>(allow_shared_memory({function}, shape.shared_bytes));
  return status_of(polygpuSimLaunchKernel(function, native(shape.grid), native(shape.block), arguments,
                                          shape.shared_bytes, native(stream)));
}

}  // namespace polygpu::backend
