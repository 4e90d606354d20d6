// NVRTC and hiprtc: the same functions under other names.
#pragma once

#include <string>
#include <vector>

#include "common/shared_library.hpp"
#include "seam/modules.hpp"
#include "seam/programs.hpp"

namespace polygpu::backend {

/// The functions of one such library. It never changes, and each compile() has a program of its own, so it
/// has no lock.
class RunTimeCompiler {
 public:
  using Handle = struct OpaqueProgram*;
  using Create = int(Handle*, const char* source, const char* name, int headers, const char* const*,
                     const char* const*);
  using Compile = int(Handle, int count, const char* const* options);
  using Size = int(Handle, std::size_t*);
  using Read = int(Handle, char*);
  using Destroy = int(Handle*);
  using AddName = int(Handle, const char* expression);
  using LowerName = int(Handle, const char* expression, const char** lowered);

  /// `code` is what the functions call the result: "CUBIN" or "Code".
  RunTimeCompiler(const std::vector<std::string>& files, const std::string& prefix, const std::string& code)
      : file_(files),
        create_(file_, (prefix + "CreateProgram").c_str()),
        compile_(file_, (prefix + "CompileProgram").c_str()),
        destroy_(file_, (prefix + "DestroyProgram").c_str()),
        add_name_(file_, (prefix + "AddNameExpression").c_str()),
        lower_name_(file_, (prefix + "GetLoweredName").c_str()),
        log_(file_, prefix + "GetProgramLog"),
        code_(file_, prefix + "Get" + code) {}

  [[nodiscard]] bool is_present() const noexcept { return create_.is_present(); }

  Status compile(const Source& source, const std::string& architecture, std::string& image,
                 std::string& log) const {
    CompiledProgram compiled;
    const Status status =
        compile({.source = {source.name, source.text}}, architecture, source.options, compiled);
    image = std::move(compiled.image);
    log = std::move(compiled.log);
    return status;
  }

  /// `options` are the library's own, and take the place of the program's.
  Status compile(const Program& program, const std::string& architecture, std::vector<std::string> options,
                 CompiledProgram& compiled) const {
    std::vector<const char*> texts, names, arguments;
    for (const auto& [name, text] : program.headers) {
      texts.push_back(text.c_str());
      names.push_back(name.c_str());
    }
    Handle handle = nullptr;
    if (!create_(&handle, program.source.text.c_str(), program.source.name.c_str(),
                 static_cast<int>(texts.size()), texts.data(), names.data()))
      return unsupported("its shared library was not found");
    for (const std::string& expression : program.name_expressions) add_name_(handle, expression.c_str());
    options.insert(options.begin(), "--gpu-architecture=" + architecture);
    for (const std::string& option : options) arguments.push_back(option.c_str());

    const bool has_compiled = compile_(handle, static_cast<int>(arguments.size()), arguments.data());
    // NOLINTNEXTLINE(readability-redundant-string-cstr): up to its terminator
    compiled.log = log_.of(handle).c_str();
    if (has_compiled) compiled.image = code_.of(handle);
    for (const std::string& expression : program.name_expressions) {
      const char* lowered = nullptr;
      if (lower_name_(handle, expression.c_str(), &lowered)) compiled.lowered_names[expression] = lowered;
    }
    destroy_(&handle);
    if (compiled.image.empty()) return {Outcome::failure, 0, "it does not compile"};
    return {};
  }

 private:
  /// A pair of functions that give the size of a program's log or code, and then its bytes.
  struct Output {
    Output(const SharedLibrary& file, const std::string& name)
        : size(file, (name + "Size").c_str()), read(file, name.c_str()) {}

    [[nodiscard]] std::string of(Handle program) const {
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
  OptionalCall<AddName> add_name_;
  OptionalCall<LowerName> lower_name_;
  Output log_, code_;
};

}  // namespace polygpu::backend
