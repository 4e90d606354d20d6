#include "compiler/driver/toolchain.hpp"

#include <csignal>
#include <filesystem>
#include <iostream>

#include "compiler/driver/words.hpp"
#include "compiler/os/module_image.hpp"

namespace polygpu::driver {
namespace {

using namespace polygpu::os;

/// -ccbin may name a folder, in which nvcc takes g++.
std::string host_compiler_of(const Request& request, const Package& package) {
  if (!request.host_compiler) return package.one("host_compiler");
  const std::filesystem::path given(*request.host_compiler);
  return std::filesystem::is_directory(given) ? given / "g++" : given;
}

volatile std::sig_atomic_t was_interrupted = 0;

bool has_option_from(const Command& options, std::string_view prefix) {
  return std::ranges::any_of(options, [&](const std::string& option) { return option.starts_with(prefix); });
}

bool is_before_cxx20(const std::string& standard) {
  return !standard.starts_with("c++2") && !standard.starts_with("gnu++2");
}

/// Whether it turns on a warning that g++ may not know. Such an option is an error there.
bool may_be_clangs_warning(const std::string& option) {
  if (!option.starts_with("-W") || option.starts_with("-Wno-") || option.find(',') != std::string::npos)
    return false;
  return option != "-Wall" && option != "-Wextra" && option != "-Wshadow" && option != "-Wpedantic";
}

}  // namespace

Command objects_and_libraries(Command inputs) {
  std::erase_if(inputs, [](const std::string& input) {
    if (input.starts_with('-')) return !input.starts_with("-L") && !input.starts_with("-l");
    return !input.ends_with(".o") && !input.ends_with(".a");
  });
  return inputs;
}

Toolchain::Toolchain(const Request& request, const Package& package)
    : request_(request),
      package_(package),
      host_compiler_(host_compiler_of(request, package)),
      is_host_clang_(package.one("host_compiler_family") == "clang") {
  // Ctrl-C ends the compiler that is running. The driver outlives it, to remove its files.
  if (std::signal(SIGINT, [](int) { was_interrupted = 1; }) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  if (!request.host_compiler) return;
  // A name such as c++ or mpicxx does not tell.
  const std::string log = temporary("version");
  os::run({host_compiler_, "--version"}, log);
  is_host_clang_ = read_file(log).find("clang") != std::string::npos;
}

void Toolchain::run(const Command& command) const {
  // Build systems read these lines of nvcc's.
  if (request_.shows_commands) std::cerr << "#$ " << shell_line(command) << '\n';
  if (request_.is_dry_run) return;
  if (was_interrupted != 0) throw std::runtime_error("interrupted");
  if (const int status = os::run(command)) throw StepFailed{status};
}

void Toolchain::compile(const Job& job) const {
  if (job.source.has_device_code()) return compile_device_code(job);
  compile_host_code(job);
}

void Toolchain::compile_host_code(const Job& job) const {
  const bool is_cxx = job.source.language == Language::cxx;
  Command command = Command{host_compiler_} + flags(is_cxx ? "cxx" : "c");
  if (request_.has_per_thread_stream) command += flags("per_thread_stream.cxx");
  if (request_.standard && is_cxx == (request_.standard->find("++") != std::string::npos))
    command.push_back("-std=" + *request_.standard);
  command += request_.imitated == Imitated::nvcc ? request_.host_options
                                                 : host_options_for_other_compiler(is_host_clang_);
  command += request_.preprocessor_options + job.dependency_options;
  run(command + Command{"-x", is_cxx ? "c++" : "c", job.only_preprocesses ? "-E" : "-c", job.source.path,
                        "-o", job.output});
}

void Toolchain::link(const Command& inputs, const std::string& output) const {
  const Command options = request_.imitated == Imitated::nvcc
                              ? request_.host_options
                              : host_options_for_other_compiler(is_host_clang_);
  run(Command{host_compiler_} + options + inputs + runtime() + Command{"-o", output});
}

void Toolchain::write_empty_object(const std::string& object) const {
  run({host_compiler_, "-x", "c++", "-c", "/dev/null", "-o", object});
}

void Toolchain::write_module_image(const std::string& code, const std::string& image) const {
  if (!request_.is_dry_run) write_file(image, pack({package_.one("flavour"), read_file(code)}));
}

Command Toolchain::runtime() const {
  const bool is_partial_link = std::ranges::any_of(request_.inputs, [](const Input& input) {
    return std::holds_alternative<std::string>(input) && std::get<std::string>(input) == "-r";
  });
  if (is_partial_link) return {};
  return package_.all("library_folder") + package_.all("runtime");
}

Command Toolchain::flags(const std::string& name) const {
  return package_.all((is_host_clang_ ? "clang." : "gcc.") + name);
}

Command Toolchain::device_flags(const Source& source) const {
  Command options = flags(source.language == Language::cuda ? "cuda" : "hip");
  options += flags(request_.is_separable ? "separable" : "whole_program");
  if (request_.has_per_thread_stream) options += flags("per_thread_stream");
  if (!request_.standard || is_before_cxx20(*request_.standard)) options += flags("older_standard");
  if (request_.imitated == Imitated::hipcc) return options + flags("as_hipcc");
  if (request_.is_separable) options.emplace_back("-D__CUDACC_RDC__");
  return options + flags("as_nvcc");
}

std::string Toolchain::raised_standard() const {
  if (!request_.standard) return "gnu++20";
  if (!is_before_cxx20(*request_.standard)) return *request_.standard;
  return request_.standard->starts_with("gnu") ? "gnu++20" : "c++20";
}

// The program was kept free of one compiler's warnings, and another's must not fail its build.
Command Toolchain::host_options_for_other_compiler(bool is_clang) const {
  Command options;
  for (const std::string& option : request_.host_options) {
    if (option.starts_with("-Werror") || option.starts_with("-Wno-error=") || option == "-pedantic-errors")
      continue;
    if (option.starts_with("-std=")) continue;  // from -Xcompiler, and perhaps too old
    if (request_.imitated == Imitated::hipcc && !is_clang && may_be_clangs_warning(option)) continue;
    options.push_back(option);
  }
  if (is_clang) options += {"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument"};
  return options;
}

// Both vendors optimize device code unasked. On the simulator the host's code is compiled with it, so -g
// alone keeps both fit for a debugger.
Command Toolchain::default_optimization() const {
  if (has_option_from(request_.host_options, "-O") || has_option_from(request_.host_options, "-g")) return {};
  return {"-O2"};
}

Command Toolchain::architectures(const Command& requested) const {
  Command chosen;
  for (const std::string& word : words_of_variable("POLYGPU_ARCHITECTURES")) chosen += comma_list(word);
  if (!chosen.empty()) return chosen;
  return !requested.empty() ? requested : package_.all("architecture");
}

}  // namespace polygpu::driver
