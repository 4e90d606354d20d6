#include "compiler/rewrite/launcher.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/rewrite/rewrite.hpp"

namespace polygpu::rewrite {
namespace {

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
  }

  [[nodiscard]] std::string rewritten() const { return object + ".ii"; }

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
  const auto defines = [&](const std::string& macro) {
    return std::ranges::count(command, "-D" + macro) != 0;
  };
  if (!defines("POLYGPU_DEVICE_SOURCE")) return run(command, log);
  const Compilation compilation(command, log);
  std::string text = compilation.preprocess(compilation.for_dependencies);
  const bool has_device_pass = tests_for_device_pass(text);
  // The device's pass claims to be for Volta, as <polygpu/port/cuda_language.hpp> does on AMD GPUs.
  if (has_device_pass)
    text = with_device_side(
        text, compilation.preprocess({"-w", "-D__CUDA_ARCH__=700", "-D__HIP_DEVICE_COMPILE__=1"}));
  // Launch bounds come from the host's pass, and may be others in the device's.
  write_file(compilation.rewritten(),
             for_simulator(text, {.is_whole_program = defines("POLYGPU_WHOLE_PROGRAM"),
                                  .is_checked = defines("POLYGPU_CHECK"),
                                  .enforces_launch_bounds = !has_device_pass}));
  return run(compilation.common + Command{"-c", compilation.rewritten(), "-o", compilation.object}, log);
} catch (const StepFailed& failed) {
  return failed.status;
}

}  // namespace polygpu::rewrite
