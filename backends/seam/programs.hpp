// Source that ported code compiles at run time, through the NVRTC or the hiprtc that its toolchain lacks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/os/device_options.hpp"
#include "seam/backend.hpp"

namespace polygpu::backend {

struct Program {
  enum class Dialect : std::uint8_t { cuda, hip };

  struct File {
    std::string name;
    std::string text;
  };

  /// In terms that are neither vendor's.
  struct Options {
    std::optional<int> capability{};  ///< 10 * major + minor. Without it, the device's.
    std::string macros{};             ///< Lines of #define and #undef.
    std::vector<std::string> pre_includes{};
    std::vector<std::string> include_folders{};
    os::Arithmetic arithmetic{};
    bool is_cxx20 = false;
    bool is_optimized = true;
    bool hides_warnings = false;
    bool has_device_as_default = false;
    bool searches_folder_of_source = true;
  };

  Dialect dialect = Dialect::hip;
  File source;
  std::vector<File> headers{};
  std::vector<std::string> name_expressions{};  ///< Such as kernel<int> and &variable.
  Options options{};
};

struct CompiledProgram {
  std::string image;  ///< For load_module().
  std::string log;
  std::map<std::string, std::string> lowered_names;  ///< By their expressions.
};

/// For a dialect that is not the backend's own. With no device, `device` is empty. `unsupported` if there is
/// no compiler.
Status compile(const Program& program, const DeviceProperties& device, CompiledProgram& compiled);

/// Has a compiler's messages name the first line of that file for the line that follows.
inline std::string line_directive(std::string name) {
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; });
  return "#line 1 \"" + name + "\"\n";
}

/// What the options put before the source. Their macros follow our own headers, which they could break.
inline std::string preamble_of(const Program& program) {
  std::string text = line_directive("<options>") + program.options.macros;
  for (const std::string& header : program.options.pre_includes) text += "#include \"" + header + "\"\n";
  return text + line_directive(program.source.name);
}

}  // namespace polygpu::backend
