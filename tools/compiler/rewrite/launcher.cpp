#include "compiler/rewrite/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/ptx/translation.hpp"
#include "compiler/rewrite/cccl.hpp"
#include "compiler/rewrite/rewrite.hpp"
#include "compiler/rewrite/run_time_source.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::os;
using source::has_any_of;

// Compute capabilities, as 10 * major + minor.
constexpr std::string_view newest_architecture = "90";  // the simulated devices' own
constexpr std::string_view oldest_architecture = "70";  // the last before programs turn to tensor cores

/// How a step ended. What it printed is held back, since another try may take its place.
struct Outcome {
  int status;
  std::string diagnostics;
};

/// A compiler's command, with its arguments sorted by the steps that need them.
struct Compilation {
  explicit Compilation(const Command& command) {
    for (auto next = command.begin(); next != command.end();) {
      const std::string& argument = *next++;
      const auto is_among = [&](std::initializer_list<std::string_view> options) {
        return std::ranges::count(options, argument) != 0;
      };
      const bool takes_value =
          next != command.end() && is_among({"-o", "-c", "-x", "-MT", "-MF", "-MQ", "-I", "-D", "-U",
                                             "-isystem", "-idirafter", "-iquote", "-include", "-imacros"});
      Command option{argument};
      if (takes_value) option.push_back(*next++);
      if (argument == "-o") {
        object = option.back();
      } else if (argument == "-c") {
        file = option.back();
      } else if (argument == "-E") {
        only_preprocesses = true;
      } else if (argument.starts_with("-M")) {
        for_dependencies = for_dependencies + option;
      } else if (takes_value || argument.starts_with("-I") || argument.starts_with("-D") ||
                 argument.starts_with("-U") || argument.starts_with("-i")) {
        for_preprocessor = for_preprocessor + option;
      } else {
        common.push_back(argument);
      }
    }
    if (object.empty() || file.empty()) throw std::runtime_error("the command needs -o OBJECT and -c FILE");
    // A kernel's fault names its line, which takes a table of lines.
    if (std::ranges::none_of(common, [](const std::string& option) { return option.starts_with("-g"); }))
      common.emplace_back("-g1");
    architecture = chosen_architecture().value_or(architecture);
  }

  [[nodiscard]] std::string rewritten() const { return object + ".ii"; }

  /// What -D gives the macro, if anything.
  [[nodiscard]] std::optional<std::string> definition_of(const std::string& macro) const {
    for (const std::string& argument : for_preprocessor) {
      if (argument == "-D" + macro) return "1";
      if (argument.starts_with("-D" + macro + '=')) return argument.substr(argument.find('=') + 1);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> chosen_architecture() const {
    return definition_of("POLYGPU_SIM_ARCHITECTURE");
  }
  /// Such source has no host code, so its one pass is the device's.
  [[nodiscard]] bool is_run_time_source() const {
    return definition_of("POLYGPU_RUN_TIME_SOURCE").has_value();
  }
  [[nodiscard]] Command device_macros() const {
    return {"-D__CUDA_ARCH__=" + architecture + '0', "-D__HIP_DEVICE_COMPILE__=1"};
  }
  [[nodiscard]] Compilation for_architecture(std::string_view other) const {
    Compilation copy = *this;
    copy.architecture = other;
    return copy;
  }

  void include_ptx_header() {
    for_preprocessor = ptx::with_library_header(for_preprocessor);
    has_ptx_header = true;
  }

  /// Both steps have rewritten() for their file.
  [[nodiscard]] Outcome preprocess(const Command& options) const {
    return run_step(for_preprocessor + options + (is_run_time_source() ? device_macros() : Command{}) +
                    Command{"-DPOLYGPU_REWRITING", "-D__CUDA_ARCH_LIST__=" + architecture + '0', "-E", "-x",
                            "c++", file, "-o", rewritten()});
  }
  /// The device's pass may include files that the host's does not, so its rule is added to the dependencies.
  [[nodiscard]] Outcome preprocess_for_device() const {
    const Command options = Command{"-w"} + device_macros();
    const auto option = std::ranges::find(for_dependencies, "-MF");
    if (option == for_dependencies.end()) return preprocess(options);
    const std::string& rules = *std::next(option);
    const std::string earlier_rules = read_file(rules);
    Outcome outcome = preprocess(options + for_dependencies);
    write_file(rules, earlier_rules + read_file(rules));
    return outcome;
  }
  [[nodiscard]] Outcome compile_rewritten(const Command& options = {}) const {
    return run_step(options + Command{"-c", rewritten(), "-o", object});
  }

  [[nodiscard]] Outcome run_step(const Command& options) const {
    const std::string log = object + ".log";
    write_file(log, "");
    const int status = run(common + options, log);
    Outcome outcome{status, read_file(log)};
    std::remove(log.c_str());
    return outcome;
  }

  Command common, for_preprocessor, for_dependencies;
  std::string object, file;
  std::string architecture{newest_architecture};
  bool only_preprocesses = false;
  bool has_cccl = false;
  bool has_ptx_header = false;
  bool has_device_pass = false;
};

std::set<std::string> files_of(const std::string& preprocessed) {
  std::set<std::string> files;
  std::istringstream lines(preprocessed);
  for (std::string line, file; std::getline(lines, line);) {
    if (!line.starts_with("# ")) continue;  // a line marker: # LINE "FILE" FLAGS
    std::istringstream from_quote(line.substr(std::min(line.find('"'), line.size())));
    if (from_quote >> std::quoted(file)) files.insert(file);
  }
  return files;
}

/// Whether a file, other than polygpu's own, asks which pass is compiling it, or for which architecture.
bool tests_for_device_pass(const std::string& file) {
  if (has_any_of(file, {"/polygpu/port/", "/polygpu/sim/kernel.hpp", "/polygpu/half.hpp"})) return false;
  return has_any_of(read_file(file), {"__CUDA_ARCH_", "__HIP_DEVICE_COMPILE__", "__HIP_ARCH_HAS_"});
}

/// Sets the compilation up for Thrust, CUB and libcu++, wherever the program has them from, and makes the
/// host's pass again. `first` is how that went without.
Outcome preprocess_with_cccl(Compilation& compilation, const Outcome& first) {
  compilation.has_cccl = true;
  // They have device code only for a compiler that they know, and must not launch kernels from kernels.
  compilation.for_preprocessor += {"-DPOLYGPU_AS_NVCC", "-DCUB_DISABLE_CDP", "-DCCCL_DISABLE_CDP"};
  if (first.status != 0) static_cast<void>(compilation.preprocess({}));
  // The header that PTX needs is CUDA code, and the first header of a file decides its dialect.
  const std::string host = read_file(compilation.rewritten());
  const bool is_hip = host.find("/hip/hip_runtime.h\"") < host.find("/cuda_runtime.h\"");
  if (is_hip)
    compilation.for_preprocessor = Command{"-include", "hip/hip_runtime.h"} + compilation.for_preprocessor;
  compilation.include_ptx_header();
  compilation.for_preprocessor += {"-include", "polygpu/port/cccl_on_sim.hpp"};
  return compilation.preprocess(compilation.for_dependencies);
}

/// Thrust's uninitialized_copy reads a temporary after its end. That works under nvcc, and here only if the
/// compiler is told to leave dead variables alone.
Command keeping_temporaries(std::string_view preprocessed) {
  const bool is_gcc = has_any_of(preprocessed, {"\"<command-line>\""});  // clang spells it with a blank
  return is_gcc ? Command{"-fstack-reuse=none"} : Command{"-Xclang", "-disable-lifetime-markers"};
}

/// Code that has the simulated devices report that architecture, as the program loads.
std::string announcement_of(std::string_view architecture) {
  if (architecture == newest_architecture) return "";
  return "\n# 1 \"<polygpu>\" 3\nnamespace polygpu::sim { void note_architecture(int); }\n"
         "[[gnu::constructor(101)]] static void polygpu_note_architecture() { "
         "::polygpu::sim::note_architecture(" +
         std::string(architecture) + "); }\n";
}

std::vector<std::string> lines_with(std::string_view part, const std::string& diagnostics) {
  std::vector<std::string> found;
  std::istringstream lines(diagnostics);
  for (std::string line; std::getline(lines, line);) {
    if (has_any_of(line, {part})) found.push_back(line);
  }
  return found;
}

std::vector<std::string> errors_in(const std::string& diagnostics) {
  return lines_with("error: ", diagnostics);
}

bool only_change_meaning(const std::vector<std::string>& complaints) {
  return std::ranges::all_of(
      complaints, [](const std::string& line) { return has_any_of(line, {" changes meaning of "}); });
}

/// g++ refuses a member that hides a name which its class has used, as in `using Traits = Traits<T>`. nvcc
/// and clang take it. The only way to allow it would allow real mistakes too, so that is done once there are
/// known to be none.
Outcome compile_as_nvcc_allows(const Compilation& compilation) {
  if (compilation.has_cccl) {
    // CUB is full of those, and slow to compile. g++ keeps quiet about them only in system headers.
    Outcome lenient = compilation.compile_rewritten({"-fpermissive"});
    const std::vector<std::string> allowed = lines_with("-fpermissive", lenient.diagnostics);
    if (lenient.status != 0 || allowed.empty()) return lenient;
    if (only_change_meaning(allowed)) return {0, ""};
  }
  Outcome strict = compilation.compile_rewritten();
  const std::vector<std::string> errors = errors_in(strict.diagnostics);
  if (strict.status == 0 || errors.empty() || !only_change_meaning(errors)) return strict;
  return compilation.compile_rewritten({"-fpermissive", "-w"});
}

/// `host` is the host's pass, if it has been made with these options already.
Outcome compile_passes(Compilation compilation, std::optional<std::string> host) {
  if (!host) {
    Outcome preprocessed = compilation.preprocess(compilation.for_dependencies + Command{"-w"});
    if (preprocessed.status != 0) return preprocessed;
    host = read_file(compilation.rewritten());
  }
  if (compilation.has_device_pass && !compilation.is_run_time_source()) {
    if (Outcome preprocessed = compilation.preprocess_for_device(); preprocessed.status != 0)
      return preprocessed;
    host = with_device_side(*host, read_file(compilation.rewritten()));
  }
  if (compilation.has_ptx_header) {
    host = ptx::translated(*host, ptx::Target::simulator);
  } else if (ptx::has_ptx(source::Code(*host))) {
    // Only now is it known that the file needs that header, which others should not pay for.
    compilation.include_ptx_header();
    return compile_passes(compilation, std::nullopt);
  }
  if (compilation.is_run_time_source()) host = with_own_library_apart(*host);
  if (compilation.definition_of("POLYGPU_DEVICE_IS_DEFAULT")) host = with_device_as_default(*host);
  const Options options{.is_whole_program = compilation.definition_of("POLYGPU_WHOLE_PROGRAM").has_value(),
                        .is_checked = compilation.definition_of("POLYGPU_CHECK").has_value(),
                        .has_cccl = compilation.has_cccl,
                        .architecture = std::stoi(compilation.architecture)};
  write_file(compilation.rewritten(),
             for_simulator(*host, options) + announcement_of(compilation.architecture));
  if (compilation.has_cccl) compilation.common += keeping_temporaries(*host);
  return compile_as_nvcc_allows(compilation);
}

/// Code for the newest GPUs often needs what is not simulated, and has a branch without it for older ones. So
/// unless an architecture was chosen, a file that does not build for the newest is tried again for the
/// oldest.
Outcome compile_preprocessed(const Compilation& compilation, const std::string& host) {
  Outcome first = compile_passes(compilation, host);
  if (first.status == 0 || compilation.chosen_architecture() || !compilation.has_device_pass) return first;

  Outcome second = compile_passes(compilation.for_architecture(oldest_architecture), std::nullopt);
  if (second.status != 0) return second;
  const std::vector<std::string> errors = errors_in(first.diagnostics);
  second.diagnostics +=
      "polygpu: note: " + compilation.file +
      " was built with __CUDA_ARCH__ 700, and the simulated devices will report 7.0. Set "
      "the architecture to 70 (POLYGPU_ARCHITECTURES for the compilers, POLYGPU_SIM_ARCHITECTURE for "
      "polygpu_add_sources) to build all files so. With 900, it gave:\n  " +
      (errors.empty() ? first.diagnostics : errors.front() + '\n');
  return second;
}

/// A compiler's cache takes two files for the same if this text is, so it must hold every pass that an object
/// may be built from. Those of the device are there as code that is switched off.
Outcome write_preprocessed(const Compilation& compilation, std::string text) {
  const auto add_device_pass = [&](const Compilation& pass) {
    if (pass.preprocess_for_device().status == 0)
      text += "#if 0\n" + read_file(pass.rewritten()) + "#endif\n";
  };
  if (compilation.has_device_pass) {
    add_device_pass(compilation);
    if (!compilation.chosen_architecture())
      add_device_pass(compilation.for_architecture(oldest_architecture));
  }
  write_file(compilation.object, text);
  return {0, ""};
}

/// Returns the exit status.
int report_outcome(const Outcome& outcome, const std::string& log) {
  if (log.empty()) {
    std::cerr << outcome.diagnostics;
  } else {
    std::ofstream(log, std::ios::app) << outcome.diagnostics;
  }
  return outcome.status;
}

}  // namespace

int compile(const os::Command& command, const std::string& log) {
  if (std::ranges::count(command, "-DPOLYGPU_DEVICE_SOURCE") == 0) return run(command, log);
  Compilation compilation(command);
  // The compiler writes to a file, and so cannot see the terminal.
  const auto chooses_colors = [](const std::string& option) {
    return option.starts_with("-f") && has_any_of(option, {"color"});
  };
  if (log.empty() && isatty(STDERR_FILENO) != 0 && std::ranges::none_of(command, chooses_colors))
    compilation.common.emplace_back("-fdiagnostics-color");

  Outcome preprocessed = compilation.preprocess(compilation.for_dependencies);
  std::string host = read_file(compilation.rewritten());
  // Unprepared, it may have stopped the preprocessor.
  if (names_cccl(host) || names_cccl(preprocessed.diagnostics)) {
    preprocessed = preprocess_with_cccl(compilation, preprocessed);
    host = read_file(compilation.rewritten());
  }
  if (const int status = report_outcome(preprocessed, log)) return status;
  compilation.has_device_pass = std::ranges::any_of(files_of(host), tests_for_device_pass);
  if (compilation.only_preprocesses) return report_outcome(write_preprocessed(compilation, host), log);
  return report_outcome(compile_preprocessed(compilation, host), log);
}

}  // namespace polygpu::rewrite
