// AMD GPUs: ROCm's clang compiles device code, and links.
#include <filesystem>
#include <sstream>

#include "compiler/driver/toolchain.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

class AmdToolchain final : public Toolchain {
 public:
  using Toolchain::Toolchain;

  void link(const Command& inputs, const std::string& output) const override {
    Command command = package_.all("device_compiler") + host_options_for_other_compiler(true);
    if (request_.links_device_code) command += device_link_options();
    // Otherwise clang takes the architectures for a request to offload OpenMP itself.
    command.emplace_back("--hip-link");
    run(command + with_archives_as_libraries(inputs) + runtime() + Command{"-o", output});
  }

  // clang makes that object only on its way to something else, and puts it last in an archive.
  void link_device_code(const Command& inputs, const std::string& object) const override {
    const std::string archive = temporary("linked.a");
    run(package_.all("device_compiler") + device_link_options() +
        Command{"-w", "--emit-static-lib", "-o", archive} + with_archives_as_libraries(inputs) +
        package_.all("library_folder"));
    if (request_.is_dry_run) return;
    os::run({"ar", "t", archive}, temporary("members"));
    std::istringstream members(read_file(temporary("members")));
    std::string last;
    for (std::string member; std::getline(members, member);) last = member;
    run({"ar", "x", "--output", temporary(""), archive, last});
    // If this driver makes the last link too, it links the device code once more.
    run({"objcopy", "--weaken", temporary(last), object});
  }

 private:
  void compile_device_code(const Job& job) const override {
    const bool makes_object = !job.only_preprocesses && !request_.device_output_option;
    Command command = makes_object ? package_.all("launcher") : Command{};
    command += package_.all("device_compiler") + architecture_options() +
               Command{"-std=" + standard_for(job.source)};
    command += device_flags(job.source) + arithmetic_options() + default_optimization();
    command +=
        request_.imitated == Imitated::hipcc ? request_.host_options : host_options_for_other_compiler(true);
    command += request_.amd_options + request_.preprocessor_options + job.dependency_options;
    run(command +
        Command{"-o", job.output, "-x", "hip", job.only_preprocesses ? "-E" : "-c", job.source.path});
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

  [[nodiscard]] Command arithmetic_options() const {
    Command options;
    if (request_.arithmetic.approximates)
      options += {"-fno-hip-fp32-correctly-rounded-divide-sqrt", "-fcuda-approx-transcendentals"};
    if (request_.arithmetic.flushes_denormals) options.emplace_back("-fgpu-flush-denormals-to-zero");
    if (!request_.arithmetic.may_fuse) options.emplace_back("-ffp-contract=off");
    return options;
  }

  [[nodiscard]] Command device_link_options() const {
    return architecture_options() + flags("separable.link") + default_optimization() + request_.amd_options;
  }

  /// Before version 16, clang looks for device code only in the archives that are named with -l.
  [[nodiscard]] Command with_archives_as_libraries(const Command& inputs) const {
    if (std::stoi(package_.one("clang_version")) >= 16) return inputs;
    Command named;
    for (const std::string& input : inputs) {
      const std::filesystem::path path(input);
      const std::string stem = path.stem();
      named.push_back(input);
      if (!input.starts_with('-') && path.extension() == ".a" && stem.starts_with("lib"))
        named += {"-L" + std::filesystem::absolute(path).parent_path().string(), "-l" + stem.substr(3)};
    }
    return named;
  }
};

}  // namespace

std::unique_ptr<Toolchain> toolchain_for_amd(const Request& request, const Package& package) {
  return std::make_unique<AmdToolchain>(request, package);
}

}  // namespace polygpu::driver
