// What a command line asks for, in terms that are neither nvcc's nor hipcc's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "compiler/os/commands.hpp"
#include "compiler/os/device_options.hpp"

namespace polygpu::driver {

using os::Command;

/// The command line is wrong, or asks for what the backend cannot make.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The compiler whose command line was read.
enum class Imitated : std::uint8_t { nvcc, hipcc };

enum class Goal : std::uint8_t {
  help,
  architectures,  ///< The list of those that -arch takes.
  version,
  dependencies,
  preprocessed_text,
  objects,
  device_link,  ///< One object with the linked device code of others, for a host compiler to link beside
                ///< them.
  archive,
  program,  ///< Or a shared library.
};

enum class Language : std::uint8_t { cuda, hip, cxx, c };

struct Source {
  std::string path;
  Language language;

  [[nodiscard]] bool has_device_code() const {
    return language == Language::cuda || language == Language::hip;
  }
};

/// A source, or an argument for the linker, such as an object or a library.
using Input = std::variant<Source, std::string>;

/// The rule for make that says which headers a file includes.
struct Dependencies {
  bool are_wanted = false;
  bool omit_system_headers = false;
  std::optional<std::string> file;
  Command target_options;  ///< -MT and -MQ.
  bool have_phony_targets = false;
};

struct Request {
  Imitated imitated = Imitated::nvcc;
  Goal goal = Goal::program;
  std::vector<Input> inputs;  ///< In the linker's order.
  std::optional<std::string> output;
  std::string output_folder;

  std::optional<std::string> host_compiler;
  std::optional<std::string> standard;  ///< Such as c++17.
  Command preprocessor_options;         ///< Each with its value as the next argument.
  Command host_options;                 ///< As g++ spells them. They are for compiling and for linking.
  Dependencies dependencies;

  std::vector<int> nvidia_architectures;  ///< 10 * major + minor.
  std::vector<std::string> amd_architectures;
  Command amd_options;  ///< For AMD's clang alone.
  os::Arithmetic arithmetic;
  bool debugs_device_code = false;  ///< nvcc's -G, without which it optimizes that code whatever -O says.
  bool is_separable = false;
  bool links_device_code = false;
  bool has_per_thread_stream = false;
  /// If a module is wanted in place of each object, as by --ptx: how the name of its file ends.
  std::optional<std::string> module_extension;
  /// The option that asks for what only its vendor's own tools can read, such as --optix-ir.
  std::optional<std::string> device_output_option;

  std::optional<Command> run_arguments;  ///< If the program is to be run once it is linked.
  bool keeps_files = false;
  bool shows_commands = false;
  bool is_dry_run = false;
};

/// These throw a UsageError that names any option which they do not know.
Request read_nvcc_command(const Command& arguments);
Request read_hipcc_command(const Command& arguments);
/// The same for ROCm's clang++, to which only .hip files and -x hip mean HIP. It gives nothing if the command
/// has nothing to do with HIP.
std::optional<Request> read_clang_command(const Command& arguments);

/// Of several that a command names, the goal that comes first in a build counts.
inline void stop_at(Goal goal, Request& request) { request.goal = std::min(request.goal, goal); }

}  // namespace polygpu::driver
