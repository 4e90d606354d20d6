// HIP on NVIDIA GPUs: nvcc compiles device code. CUDA's own command lines go to nvcc unread.
#include "compiler/driver/toolchain.hpp"
#include "compiler/driver/words.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

/// nvcc cuts a value at each comma that is outside quotes.
std::string with_commas_escaped(const std::string& value) {
  std::string escaped;
  bool is_in_quotes = false;
  for (const char c : value) {
    if (c == '"') is_in_quotes = !is_in_quotes;
    if (c == ',' && !is_in_quotes) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

Command through_nvcc(const Command& host_options) {
  Command options;
  for (const std::string& option : host_options)
    options += {"-Xcompiler", with_commas_escaped(shell_line({option}))};
  return options;
}

class NvidiaToolchain final : public Toolchain {
 public:
  using Toolchain::Toolchain;

  // nvcc would move the linker's options away from the inputs that they are meant for.
  void link(const Command& inputs, const std::string& output) const override {
    if (!request_.links_device_code) return Toolchain::link(inputs, output);
    const std::string device_code = temporary("device-code.o");
    link_device_code(inputs, device_code);
    Toolchain::link(Command{device_code} + inputs, output);
  }

  void link_device_code(const Command& inputs, const std::string& object) const override {
    run(nvcc() + Command{"-dlink", "-Xcompiler", "-fPIC", "-o", object} + objects_and_libraries(inputs));
  }

 private:
  void compile_device_code(const Job& job) const override {
    Command command = nvcc() + Command{"-std=c++20"} + device_flags(job.source);
    if (request_.is_separable) command.emplace_back("-rdc=true");
    command += request_.arithmetic.for_nvidia();
    Command host_options = default_optimization() + host_options_for_other_compiler(is_host_clang_);
    // It would warn of every line marker that nvcc writes.
    std::erase_if(host_options,
                  [](const std::string& option) { return option == "-Wpedantic" || option == "-pedantic"; });
    command += through_nvcc(host_options) + preprocessor_options();
    Command dependency_options = job.dependency_options;
    std::ranges::replace(dependency_options, std::string("-MQ"), std::string("-MT"));
    if (job.only_preprocesses && !dependency_options.empty()) {
      // nvcc cannot do both at once. The first option is -MD or -MMD.
      Command alone = dependency_options;
      alone.front().pop_back();
      run(command + alone + Command{"-x", "cu", job.source.path});
      dependency_options.clear();
    }
    const char* compile = wants_module(job) ? "-fatbin" : "-c";
    run(command + dependency_options +
        Command{"-x", "cu", job.only_preprocesses ? "-E" : compile, job.source.path, "-o", job.output});
  }

  [[nodiscard]] Command preprocessor_options() const {
    Command options;
    const Command& given = request_.preprocessor_options;
    for (std::size_t at = 0; at + 1 < given.size(); at += 2) {
      const std::string& option = given[at];
      if (option == "-iquote" || option == "-idirafter" || option == "-imacros") {
        options += through_nvcc({option, given[at + 1]});
      } else {
        options += {option, with_commas_escaped(given[at + 1])};
      }
    }
    return options;
  }

  /// With the architectures, which are spelled as in CMake: 90, 90-real, 90-virtual, native or all.
  [[nodiscard]] Command nvcc() const {
    Command command = package_.all("device_compiler") + Command{"-ccbin", host_compiler_};
    for (const std::string& name : architectures({})) {
      if (name == "native" || name.starts_with("all")) {
        command.push_back("-arch=" + name);
        continue;
      }
      const std::string number = name.substr(0, name.find('-'));
      const std::string pair = "-gencode=arch=compute_" + number + ",code=";
      if (!name.ends_with("-virtual")) command.push_back((pair + "sm_").append(number));
      if (!name.ends_with("-real")) command.push_back((pair + "compute_").append(number));
    }
    return command;
  }
};

}  // namespace

std::unique_ptr<Toolchain> toolchain_for_nvidia(const Request& request, const Package& package) {
  return std::make_unique<NvidiaToolchain>(request, package);
}

}  // namespace polygpu::driver
