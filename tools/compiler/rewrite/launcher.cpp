#include "compiler/rewrite/launcher.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/rewrite/rewrite.hpp"

namespace polygpu::rewrite {
namespace {

// Compute capabilities, as 10 * major + minor.
constexpr std::string_view newest_architecture = "90";  // the simulated devices' own
constexpr std::string_view oldest_architecture =
    "70";  // the last before programs turn to PTX for tensor cores

/// A step has failed, and has said why.
struct StepFailed {
  int status;
};

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

/// A compiler's command, with its arguments sorted by the steps that need them.
struct Compilation {
  Compilation(const Command& command, std::string its_log) : log(std::move(its_log)) {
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

  [[nodiscard]] std::string preprocess(const Command& options) const {
    const Command step{"-DPOLYGPU_REWRITING", "-E", "-x", "c++", file, "-o", rewritten()};
    if (const int status = run(common + for_preprocessor + options + step, log)) throw StepFailed{status};
    return read_file(rewritten());
  }

  Command common, for_preprocessor, for_dependencies;
  std::string object, file, log;
};

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// Whether any file that went into the text, other than polygpu's own, asks which pass is compiling it.
bool tests_for_device_pass(const std::string& preprocessed) {
  std::set<std::string> files;
  std::istringstream lines(preprocessed);
  for (std::string line, file; std::getline(lines, line);) {
    if (!line.starts_with("# ")) continue;  // a line marker: # LINE "FILE" FLAGS
    std::istringstream from_quote(line.substr(std::min(line.find('"'), line.size())));
    if (from_quote >> std::quoted(file)) files.insert(file);
  }
  return std::ranges::any_of(files, [](const std::string& file) {
    if (has_any_of(file, {"/polygpu/port/", "/polygpu/sim/kernel.hpp", "/polygpu/half.hpp"})) return false;
    return has_any_of(read_file(file), {"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__", "__HIP_ARCH_HAS_"});
  });
}

/// Code that has the simulated devices report that architecture, as the program loads.
std::string announcement_of(std::string_view architecture) {
  if (architecture == newest_architecture) return "";
  return "\n# 1 \"<polygpu>\" 3\nnamespace polygpu::sim { void note_architecture(int); }\n"
         "[[gnu::constructor(101)]] static void polygpu_note_architecture() { "
         "::polygpu::sim::note_architecture(" +
         std::string(architecture) + "); }\n";
}

/// `host` is the host's pass. Returns the exit status.
int compile_for(std::string_view architecture, const Compilation& compilation, std::string host,
                bool has_device_pass) try {
  if (has_device_pass) {
    const std::string definition = "-D__CUDA_ARCH__=" + std::string(architecture) + '0';
    host = with_device_side(host, compilation.preprocess({"-w", definition, "-D__HIP_DEVICE_COMPILE__=1"}));
  }
  const Options options{.is_whole_program = compilation.definition_of("POLYGPU_WHOLE_PROGRAM").has_value(),
                        .is_checked = compilation.definition_of("POLYGPU_CHECK").has_value()};
  write_file(compilation.rewritten(), for_simulator(host, options) + announcement_of(architecture));
  return run(compilation.common + Command{"-c", compilation.rewritten(), "-o", compilation.object},
             compilation.log);
} catch (const StepFailed& failed) {
  return failed.status;
}

void print_to(const std::string& log, const std::string& text) {
  if (log.empty()) {
    std::cerr << text;
  } else {
    std::ofstream(log, std::ios::app) << text;
  }
}

std::string first_error_in(const std::string& diagnostics) {
  std::istringstream lines(diagnostics);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") != std::string::npos) return line;
  }
  return diagnostics;
}

/// Code for the newest GPUs often has inline PTX, and a branch without it for older ones. So a file that does
/// not build for the newest is tried again for the oldest.
int compile_for_newest_possible(const Compilation& compilation, const std::string& host) {
  Compilation trial = compilation;
  trial.log = compilation.object + ".log";
  write_file(trial.log, "");
  const int status = compile_for(newest_architecture, trial, host, true);
  const std::string diagnostics = read_file(trial.log);
  std::remove(trial.log.c_str());
  if (status == 0) {
    print_to(compilation.log, diagnostics);
    return 0;
  }
  if (const int second = compile_for(oldest_architecture, compilation, host, true)) return second;
  print_to(compilation.log,
           "polygpu: note: " + compilation.file +
               " was built with __CUDA_ARCH__ 700, and the simulated devices will report 7.0. Set "
               "POLYGPU_SIM_ARCHITECTURE=70 in CMake to build all files so. With 900, it gave:\n  " +
               first_error_in(diagnostics) + '\n');
  return 0;
}

}  // namespace

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw std::runtime_error("cannot write " + path);
}

int run(Command command, const std::string& log) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  if (!log.empty()) {
    posix_spawn_file_actions_addopen(&redirections, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&redirections, STDOUT_FILENO, STDERR_FILENO);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &redirections, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&redirections);
  if (error != 0) throw std::runtime_error("cannot run " + command[0] + ": " + std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status))
    throw std::runtime_error(command[0] + " was ended by signal " + std::to_string(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

int compile(const Command& command, const std::string& log) try {
  if (std::ranges::count(command, "-DPOLYGPU_DEVICE_SOURCE") == 0) return run(command, log);
  const Compilation compilation(command, log);
  const std::string host = compilation.preprocess(compilation.for_dependencies);
  const bool has_device_pass = tests_for_device_pass(host);
  const auto chosen = compilation.definition_of("POLYGPU_SIM_ARCHITECTURE");
  if (!chosen && has_device_pass) return compile_for_newest_possible(compilation, host);
  return compile_for(chosen.value_or(std::string(newest_architecture)), compilation, host, has_device_pass);
} catch (const StepFailed& failed) {
  return failed.status;
}

}  // namespace polygpu::rewrite
