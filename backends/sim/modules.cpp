// Source is rewritten and compiled by the host's compiler into a shared library, which is a module's code.
// That finds the simulator's functions among those that the program exports.
#include "seam/modules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <polygpu/sim/launch.hpp>
#include <polygpu/sim/modules.hpp>

#include <cstdlib>
#include <list>

#include "common/program_files.hpp"
#include "common/runtime.hpp"
#include "common/text.hpp"
#include "compiler/os/elf_symbols.hpp"
#include "compiler/rewrite/launcher.hpp"
#include "compiler/rewrite/run_time_source.hpp"

namespace polygpu::backend {

/// One load of a library. It never changes, and is never destroyed.
struct OpaqueModule {
  std::map<std::string, const void*> symbols;  ///< By the names that they have on a GPU.
};

namespace {

using namespace polygpu::os;

constexpr const char* image_target = is_checking ? "check" : "sim";
// A module that is loaded while the process has more files open than this keeps none of its own.
constexpr int many_open_files = 256;

bool is_program(const char* path) { return access(path, X_OK) == 0; }

/// The build takes the options from flags.json.
Command host_compiler_with(std::string_view options) {
  return Command{is_program(POLYGPU_HOST_COMPILER) ? POLYGPU_HOST_COMPILER : "c++"} + words_of(options);
}

/// Takes from a symbol what the rewriter has added: a prefix, a variable's suffix, and the L that means
/// static.
std::string name_on_gpu(const std::string& symbol) {
  const auto as_written = [](std::string_view word) {
    constexpr std::string_view suffix = "_polygpu";
    if (word.starts_with(rewrite::own_name_prefix)) word.remove_prefix(rewrite::own_name_prefix.size());
    return std::string(word.ends_with(suffix) ? word.substr(0, word.size() - suffix.size()) : word);
  };
  if (!symbol.starts_with("_Z")) return as_written(symbol);
  const bool is_nested = symbol.starts_with("_ZN");
  std::string name = is_nested ? "_ZN" : "_Z";
  std::string_view rest = std::string_view(symbol).substr(name.size());
  do {  // Each part is its length and its letters.
    const std::string_view part = rest.substr(rest.starts_with('L') ? 1 : 0);
    const std::size_t digits = std::min(part.find_first_not_of("0123456789"), part.size());
    const auto length = text::to_number<std::size_t>(part.substr(0, digits));
    if (!length || *length > part.size() - digits) break;
    const std::string word = as_written(part.substr(digits, *length));
    rest = part.substr(digits + *length);
    if (!is_nested && rest.empty()) return word;
    name += text::concat(word.size(), word);
  } while (is_nested);
  return name.append(rest);
}

Status build_module(const Program& program, int capability, const Command& more_options,
                    CompiledProgram& compiled) try {
  const Scratch scratch;
  Command command = host_compiler_with(POLYGPU_MODULE_OPTIONS) + write_program(program, scratch);
  command.insert(command.end() - 1, "-c");
  command += {"-DPOLYGPU_RUN_TIME_SOURCE", program.options.is_optimized ? "-O2" : "-O0"};
  if (program.options.has_device_as_default) command.emplace_back("-DPOLYGPU_DEVICE_IS_DEFAULT");
  // Left to itself, the rewriter takes the newest that the source builds for.
  if (const int architecture = nearest_simulated_architecture(capability);
      architecture != simulated_architectures.back())
    command.push_back(text::concat("-DPOLYGPU_SIM_ARCHITECTURE=", architecture));
  command += more_options + Command{"-o", scratch / "module.o"};
  const Command link = host_compiler_with(POLYGPU_MODULE_LINK_OPTIONS) +
                       Command{scratch / "module.o", "-o", scratch / "module.so"};

  const bool has_built = rewrite::compile(command, scratch / "log") == 0 && run(link, scratch / "log") == 0;
  compiled.log = read_file(scratch / "log");
  if (!has_built) return {Outcome::failure, 0, "it does not compile"};
  const std::string library = read_file(scratch / "module.so");
  compiled.lowered_names = lowered_names_in(library, program, name_on_gpu);
  compiled.image = pack({image_target, library});
  return {};
} catch (const std::runtime_error& error) {
  compiled.log = error.what();
  return unsupported("it could not be run");
}

int capability_of(const DeviceProperties& device) {
  return 10 * device.compute_capability.major + device.compute_capability.minor;
}

/// Where polygpu is itself in a library that was loaded privately, as by Python.
void share_own_symbols() {
  if (Dl_info own{}; dladdr(image_target, &own) != 0)
    dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

void* open_copy_at(const std::string& path, const std::string& library) {
  write_file(path, library);
  return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

/// Each copy has variables of its own. A report reads a kernel's lines from the copy's file, so that stays
/// open, in memory, unless the program might run out of descriptors.
void* open_copy_of(const std::string& library) {
  share_own_symbols();
  const int file = memfd_create("polygpu-module", MFD_CLOEXEC);
  const std::string path = text::concat("/proc/", getpid(), "/fd/", file);
  // The loader knows a library by its path, which a program that closes all descriptors could bring back.
  const bool is_usable = file >= 0 && file < many_open_files && access(path.c_str(), W_OK) == 0 &&
                         dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr;
  if (void* opened = is_usable ? open_copy_at(path, library) : nullptr) return opened;
  if (file >= 0) close(file);
  void* opened = open_copy_at(Scratch() / "module.so", library);
  if (opened == nullptr) throw std::runtime_error(dlerror());
  return opened;
}

Module load_library(const std::string& library) {
  const std::map<std::string, std::uint64_t> symbols = elf_symbols(library);
  link_map* placement = nullptr;
  dlinfo(open_copy_of(library), RTLD_DI_LINKMAP, static_cast<void*>(&placement));
  static PrivateMutex mutex;
  static auto& modules = *new std::list<OpaqueModule>;
  const std::scoped_lock lock(mutex);
  OpaqueModule& module = modules.emplace_back();
  for (const auto& [symbol, address] : symbols) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    module.symbols.emplace(name_on_gpu(symbol), reinterpret_cast<const void*>(placement->l_addr + address));
  }
  return &module;
}

}  // namespace

std::string_view compiler_name() noexcept { return "the host compiler"; }

// NOLINTNEXTLINE(misc-redundant-expression): where that compiler built the library
bool has_compiler() { return is_program(POLYGPU_HOST_COMPILER) || is_program("/usr/bin/c++"); }

Status compile(const Source& source, const DeviceProperties& device, std::string& image, std::string& log) {
  const Program program{.source = {source.name, source.text}, .options = {.is_cxx20 = true}};
  CompiledProgram compiled;
  const Status status = build_module(program, capability_of(device), source.options, compiled);
  image = std::move(compiled.image);
  log = std::move(compiled.log);
  return status;
}

Status compile(const Program& program, const DeviceProperties& device, CompiledProgram& compiled) {
  return build_module(program, program.options.capability.value_or(capability_of(device)), {}, compiled);
}

Status load_module(const char* image, Module& module, std::string& log) try {
  const Unobserved unobserved;  // The library's initializers are no accesses of this thread's.
  if (!image_starts_with(image, module_image_mark))
    return unsupported(
        "simulated devices cannot run PTX or a GPU's machine code; give Module::compile the source");
  const ModuleImage ours = unpack(image);
  if (ours.target != image_target) return for_other_package(ours.target, log);
  module = load_library(ours.code);
  return {};
} catch (const std::exception& error) {
  log = error.what();
  return {Outcome::failure, 0, "the host could not load it"};
}

// The simulator goes on knowing its kernels and variables.
Status unload(Module) noexcept { return {}; }

Function find_function(Module module, const char* name) noexcept {
  const void* address = sim::find_symbol(*module, name);
  return sim::known_entry(address) != nullptr ? static_cast<Function>(const_cast<void*>(address)) : nullptr;
}

std::optional<std::vector<std::size_t>> parameter_sizes(Function function) {
  std::vector<std::size_t> sizes;
  if (const auto* entry = sim::known_entry(function)) {
    for (const std::size_t* size = entry->parameter_sizes; *size != 0; ++size) sizes.push_back(*size);
  }
  return sizes;
}

Function find_function(const detail::KernelEntry& /*kernel*/) noexcept { return nullptr; }

Status launch(Function function, const LaunchShape& shape, void** arguments, Stream stream) noexcept {
  if (shape.shared_bytes != 0) static_cast<void>(allow_shared_memory({function}, shape.shared_bytes));
  return status_of(polygpuSimLaunchKernel(function, native(shape.grid), native(shape.block), arguments,
                                          shape.shared_bytes, native(stream)));
}

}  // namespace polygpu::backend

const void* polygpu::sim::find_symbol(const backend::OpaqueModule& module, const char* name) {
  const backend::Unobserved unobserved;
  const auto found = module.symbols.find(name);
  return found != module.symbols.end() ? found->second : nullptr;
}
