// NVRTC and hiprtc: the same functions under other names.
#pragma once

#include <string>
#include <vector>

#include "common/shared_library.hpp"
#include "seam/modules.hpp"

namespace polygpu::backend {

/// The functions of one such library. It never changes, and each compile() has a program of its own, so it
/// has no lock.
class RunTimeCompiler {
 public:
  using Program = struct OpaqueProgram*;
  using Create = int(Program*, const char* source, const char* name, int headers, const char* const*,
                     const char* const*);
  using Compile = int(Program, int count, const char* const* options);
  using Size = int(Program, std::size_t*);
  using Read = int(Program, char*);
  using Destroy = int(Program*);

  /// `code` is what the functions call the result: "CUBIN" or "Code".
  RunTimeCompiler(const std::vector<std::string>& files, const std::string& prefix, const std::string& code)
      : file_(files),
        create_(file_, (prefix + "CreateProgram").c_str()),
        compile_(file_, (prefix + "CompileProgram").c_str()),
        destroy_(file_, (prefix + "DestroyProgram").c_str()),
        log_(file_, prefix + "GetProgramLog"),
        code_(file_, prefix + "Get" + code) {}

  [[nodiscard]] bool is_present() const noexcept { return create_.is_present(); }

  Status compile(const Source& source, const std::string& architecture, std::string& image,
                 std::string& log) const {
    Program program = nullptr;
    if (!create_(&program, source.text.c_str(), source.name.c_str(), 0, nullptr, nullptr))
      return unsupported("its shared library was not found");
    const std::string target = "--gpu-architecture=" + architecture;
    std::vector<const char*> options{target.c_str()};
    for (const std::string& option : source.options) options.push_back(option.c_str());
    const bool has_compiled = compile_(program, static_cast<int>(options.size()), options.data());
    log = log_.of(program).c_str();  // NOLINT(readability-redundant-string-cstr): up to its terminator
    if (has_compiled) image = code_.of(program);
    destroy_(&program);
    if (image.empty()) return {Outcome::failure, 0, "it does not compile"};
    return {};
  }

 private:
  /// A pair of functions that give the size of a program's log or code, and then its bytes.
  struct Output {
    Output(const SharedLibrary& file, const std::string& name)
        : size(file, (name + "Size").c_str()), read(file, name.c_str()) {}

    [[nodiscard]] std::string of(Program program) const {
      std::size_t bytes = 0;
      size(program, &bytes);
      std::string content(bytes, '\0');
      if (bytes == 0 || !read(program, content.data())) return "";
      return content;
    }

    OptionalCall<Size> size;
    OptionalCall<Read> read;
  };

  SharedLibrary file_;
  OptionalCall<Create> create_;
  OptionalCall<Compile> compile_;
  OptionalCall<Destroy> destroy_;
  Output log_, code_;
};

}  // namespace polygpu::backend
