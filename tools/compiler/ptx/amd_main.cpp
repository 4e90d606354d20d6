// polygpu-ptx COMPILER ARGUMENT...
//
// The compiler launcher that translates inline PTX for AMD GPUs, and lets a file's own operators on vectors
// come first. A file that has neither is compiled as it is. Otherwise clang compiles its preprocessed text,
// in which each architecture has a part, after those changes.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <iostream>

#include "compiler/os/commands.hpp"
#include "compiler/ptx/translation.hpp"
#include "compiler/ptx/vector_operators.hpp"

namespace polygpu::ptx {
namespace {

using namespace polygpu::os;

/// Where the value of the last such option stands, or the end.
Command::iterator value_of(Command& command, std::string_view option) {
  const auto found = std::find(command.rbegin(), command.rend(), option);
  return found == command.rend() ? command.end() : found.base();
}

Command with_value(Command command, std::string_view option, const std::string& value) {
  *value_of(command, option) = value;
  return command;
}

/// It must have `-x hip`, `-c FILE` and `-o OBJECT`. HIP files get their header by -include, and are AMD's
/// own code.
bool may_be_cuda(Command& command) {
  const auto has = [&](std::string_view option) { return value_of(command, option) != command.end(); };
  return has("-x") && has("-c") && has("-o") && std::ranges::count(command, "-DPOLYGPU_DEVICE_SOURCE") != 0 &&
         std::ranges::count(command, "hip/hip_runtime.h") == 0;
}

int compile(Command command) {
  if (!may_be_cuda(command)) return run(command);
  const Scratch scratch;
  const std::string text = scratch / "preprocessed.hipi";
  Command preprocess = with_value(command, "-o", text) + Command{"-E", "-Qunused-arguments"};
  std::erase(preprocess, "--cuda-device-only");  // clang takes such text back only with the host's part
  // If this fails, so does the command itself, which says why.
  if (run(preprocess, scratch / "log") != 0) return run(command);
  const std::string preprocessed = read_file(text);
  const source::Code code(preprocessed);
  const bool needs_translation = has_ptx(code), has_operators = defines_vector_operators(code);
  if (!needs_translation && !has_operators) return run(command);

  // This time its warnings are shown.
  if (const int status = run(needs_translation ? with_library_header(preprocess) : preprocess)) return status;
  std::string changed = needs_translation ? translated(read_file(text), Target::amd) : preprocessed;
  if (has_operators) changed = with_own_vector_operators_first(changed);
  // With separable compilation, clang tells files apart by their paths, so it must not be a random one.
  const std::string translation = *value_of(command, "-o") + ".hipi";
  write_file(translation, changed);
  const int status = run(with_value(with_value(command, "-c", translation), "-x", "hip-cpp-output") +
                         options_for_preprocessed_text());
  std::remove(translation.c_str());
  return status;
}

}  // namespace
}  // namespace polygpu::ptx

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::cerr << "Usage: polygpu-ptx COMPILER ARGUMENT...\nThe build runs this for CUDA files on the hip "
                 "backend.\n";
    return 2;
  }
  try {
    return polygpu::ptx::compile({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "polygpu-ptx: " << error.what() << '\n';
    return 1;
  }
}
