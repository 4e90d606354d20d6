// For the backends that compile a program by running a compiler, with polygpu's own headers.
#pragma once

#include <string>
#include <string_view>

#include "compiler/os/commands.hpp"
#include "compiler/os/module_image.hpp"
#include "seam/programs.hpp"

namespace polygpu::backend {

/// Writes the program, its headers and polygpu's into `scratch`. Returns the options that both g++ and clang
/// need for them, of which the last is the source's file. It throws std::runtime_error.
os::Command write_program(const Program& program, const os::Scratch& scratch);

/// Finds what the program's name expressions point to, in the linked ELF file that was made of it. `spelled`
/// gives the name by which the loader knows a symbol.
std::map<std::string, std::string> lowered_names_in(std::string_view file, const Program& program,
                                                    std::string (*spelled)(const std::string& symbol));

/// `line` has spaces between its words.
os::Command words_of(std::string_view line);

/// The result of loading an image that is whole, but has another target.
inline Status for_other_package(const std::string& target, std::string& log) {
  log = "it was compiled by polygpu's package '" + target + "', and the program by another";
  return {Outcome::no_kernel_image, 0, "it is for another package"};
}

}  // namespace polygpu::backend
