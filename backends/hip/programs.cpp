// CUDA source at run time. It goes to ROCm's clang and not to hiprtc, which has no standard library for the
// porting headers, and no step at which inline PTX could be translated.
#include <unistd.h>

#include "common/program_files.hpp"
#include "compiler/ptx/translation.hpp"
#include "compiler/ptx/vector_operators.hpp"
#include "compiler/rewrite/run_time_source.hpp"

namespace polygpu::backend {
namespace {

using namespace polygpu::os;

/// Returns the code objects, or nothing if the source does not compile.
std::string build_code_object(const Program& program, const std::string& architecture,
                              const Scratch& scratch) {
  // The variables may name a polygpu package, in which clang would look for its own libraries.
  Command clang{"env", "-u", "ROCM_PATH", "-u", "HIP_PATH", POLYGPU_DEVICE_COMPILER};
  clang += words_of(POLYGPU_PROGRAM_OPTIONS) + program.options.arithmetic.for_amd();
  clang += {"--offload-arch=" + architecture, "--cuda-device-only", "-O3", "-Qunused-arguments"};
  clang += write_program(program, scratch);
  const std::string source = clang.back(), text = scratch / "module.hipi", code = scratch / "module.co";
  clang.pop_back();

  const Command preprocess{"-E", "-x", "hip", source, "-o", text};
  if (run(clang + preprocess, scratch / "log") != 0) return "";
  const std::string preprocessed = read_file(text);
  const polygpu::source::Code tokens(preprocessed);
  const bool has_ptx = ptx::has_ptx(tokens);
  if (has_ptx && run(ptx::with_library_header(clang) + Command{"-w"} + preprocess, scratch / "log") != 0)
    return "";
  std::string adapted = rewrite::with_own_library_apart(read_file(text));
  if (program.options.has_device_as_default) adapted = rewrite::with_device_as_default_for_clang(adapted);
  if (ptx::defines_vector_operators(tokens)) adapted = ptx::with_own_vector_operators_first(adapted);
  write_file(text, has_ptx ? ptx::translated(adapted, ptx::Target::amd) : adapted);
  // As hip-cpp-output, the text would pass for the host's. So it is source, which has its headers already.
  const auto header = std::ranges::find(clang, "-include");
  clang.erase(header, header + 2);
  clang += ptx::options_for_preprocessed_text() + Command{"-nogpuinc", "-c", "-x", "hip", text, "-o", code};
  return run(clang, scratch / "log") == 0 ? read_file(code) : "";
}

}  // namespace

Status compile(const Program& program, const DeviceProperties& device, CompiledProgram& compiled) try {
  if (access(POLYGPU_DEVICE_COMPILER, X_OK) != 0)
    throw std::runtime_error("there is no " POLYGPU_DEVICE_COMPILER
                             ", which compiles CUDA source for AMD GPUs");
  const Scratch scratch;
  const std::string code = build_code_object(
      program, device.architecture.empty() ? POLYGPU_FIRST_ARCHITECTURE : device.architecture, scratch);
  compiled.log = read_file(scratch / "log");
  if (code.empty()) return {Outcome::failure, 0, "it does not compile"};
  // The bundle has one code object.
  compiled.lowered_names = lowered_names_in(std::string_view(code).substr(code.find("\177ELF")), program,
                                            [](const std::string& symbol) { return symbol; });
  compiled.image = pack({"hip", code});
  return {};
} catch (const std::runtime_error& error) {
  compiled.log = error.what();
  return unsupported("it could not be run");
}

}  // namespace polygpu::backend
