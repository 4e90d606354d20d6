// AMD GPUs: ROCm's clang compiles device code, and links.
#include <filesystem>
#include <sstream>

#include "compiler/driver/toolchain.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

/// The objects and the archives among a linker's arguments, with those that -l may mean.
Command files_among(const Command& inputs) {
  Command files;
  for (const std::string& input : inputs) {
    if (input.ends_with(".o") || input.ends_with(".a")) files.push_back(input);
    if (!input.starts_with("-l")) continue;
    for (const std::string& folder : inputs) {
      if (folder.starts_with("-L")) files.push_back(folder.substr(2) + "/lib" + input.substr(2) + ".a");
    }
  }
  return files;
}

/// nvcc's command line does not say whether there is any, and clang fails if it is to link none. An object
/// keeps such code in a section with one of these names.
bool has_separable_code(const Command& inputs) {
  return std::ranges::any_of(files_among(inputs), [](const std::string& file) {
    const std::string bytes = read_file(file);
    return bytes.find("__CLANG_OFFLOAD_BUNDLE__hip") != std::string::npos ||
           bytes.find(".llvm.offloading") != std::string::npos;
  });
}

class AmdToolchain final : public Toolchain {
 public:
  using Toolchain::Toolchain;

  void link(const Command& inputs, const std::string& output) const override {
    Command command = package_.all("device_compiler") + host_options_for_other_compiler(true);
    if (request_.links_device_code && has_separable_code(inputs)) command += device_link_options();
    // Otherwise clang takes the architectures for a request to offload OpenMP itself.
    command.emplace_back("--hip-link");
    run(command + for_clang(inputs) + runtime() + Command{"-o", output});
  }

  // clang makes that object only on its way to something else, and makes it the last object of an archive.
  void link_device_code(const Command& inputs, const std::string& object) const override {
    if (!has_separable_code(inputs)) return write_empty_object(object);
    // Given archives alone, clang would link nothing.
    const std::string empty = temporary("empty.o");
    write_empty_object(empty);
    const std::string archive = temporary("linked.a");
    run(package_.all("device_compiler") + device_link_options() +
        Command{"-w", "--emit-static-lib", "-o", archive, empty} + for_clang(objects_and_libraries(inputs)) +
        package_.all("library_folder"));
    if (request_.is_dry_run) return;
    os::run({"ar", "t", archive}, temporary("members"));
    std::istringstream members(read_file(temporary("members")));
    std::string linked;
    for (std::string member; std::getline(members, member);) {
      if (member.ends_with(".o")) linked = member;
    }
    run({"ar", "x", "--output", temporary(""), archive, linked});
    // If this driver makes the last link too, it links the device code once more.
    run({"objcopy", "--weaken", temporary(linked), object});
  }

 private:
  void compile_device_code(const Job& job) const override {
    const bool is_clangs_output =
        request_.imitated == Imitated::hipcc && (request_.device_output_option || request_.module_extension);
    const bool needs_image = wants_module(job) && !is_clangs_output;
    Command command = !job.only_preprocesses && !is_clangs_output ? package_.all("launcher") : Command{};
    command += package_.all("device_compiler") + architecture_options() +
               Command{"-std=" + standard_for(job.source)};
    command += request_.arithmetic.for_amd();
    if (request_.imitated == Imitated::hipcc) {
      command += Command{"-O3"} + request_.host_options;  // the last -O counts
    } else {
      command += host_options_for_other_compiler(true);
      if (!request_.debugs_device_code) command += {"-Xarch_device", "-O3"};
    }
    command += device_flags(job.source) + request_.amd_options + request_.preprocessor_options +
               job.dependency_options;
    if (needs_image) command.emplace_back("--cuda-device-only");
    run(command +
        Command{"-o", job.output, "-x", "hip", job.only_preprocesses ? "-E" : "-c", job.source.path});
    if (needs_image) write_module_image(job.output, job.output);
  }

  /// HIP code has AMD's own kernel language, and so needs no newer standard.
  [[nodiscard]] std::string standard_for(const Source& source) const {
    return source.language == Language::hip ? request_.standard.value_or("gnu++17") : raised_standard();
  }

  [[nodiscard]] Command architecture_options() const {
    Command options;
    for (const std::string& name : architectures(request_.amd_architectures))
      options.push_back("--offload-arch=" + name);
    return options;
  }

  [[nodiscard]] Command device_link_options() const {
    return architecture_options() + flags("separable.link") + request_.amd_options +
           (request_.debugs_device_code ? Command{} : Command{"-O3"});
  }

  /// clang looks for device code in archives. It fails on the package's linker scripts that have an archive's
  /// name, which say no more than runtime() does. Before version 16 it sees only those that -l names.
  [[nodiscard]] Command for_clang(const Command& inputs) const {
    const Command scripts = package_.all("linker_script");
    const bool needs_names = std::stoi(package_.one("clang_version")) < 16;
    Command kept;
    for (const std::string& input : inputs) {
      const std::filesystem::path path(input.starts_with("-l") ? "lib" + input.substr(2) + ".a" : input);
      if (std::ranges::count(scripts, path.filename().string()) != 0) continue;
      kept.push_back(input);
      const std::string stem = path.stem();
      if (needs_names && !input.starts_with('-') && path.extension() == ".a" && stem.starts_with("lib"))
        kept += {"-L" + std::filesystem::absolute(path).parent_path().string(), "-l" + stem.substr(3)};
    }
    return kept;
  }
};

}  // namespace

std::unique_ptr<Toolchain> toolchain_for_amd(const Request& request, const Package& package) {
  return std::make_unique<AmdToolchain>(request, package);
}

}  // namespace polygpu::driver
