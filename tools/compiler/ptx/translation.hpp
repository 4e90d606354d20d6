// Turns the inline PTX of a file into C++. Each operand and register becomes a variable, and each instruction
// a call:
//
//   asm("add.u32 %0, %1, 4;" : "=r"(x) : "r"(y));
//
//   { auto& place_0 = (x); Register operand_0{}; Register operand_1((y));
//     { const auto result = integer_sum<Operation::add, false, u32>(operand_1, Register(4)); operand_0 =
//     result; } operand_0.write_to(place_0); }
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/os/commands.hpp"
#include "compiler/ptx/asm_statement.hpp"
#include "compiler/ptx/table.hpp"

namespace polygpu::ptx {

/// Has a preprocessor's command include what translated text needs. That comes before any header which may
/// have PTX, but after HIP's, whose place decides the dialect of a file.
os::Command with_library_header(os::Command command);

/// What clang needs to compile preprocessed text, which has no macros left to excuse a warning.
os::Command options_for_preprocessed_text();

/// Whether it is PTX, and not the assembly of an AMD GPU or of the host.
bool is_ptx(const AsmStatement& statement);
bool has_ptx(const source::Code& preprocessed);

/// Every line keeps its number. It never fails: a statement that cannot be translated becomes a call that the
/// compiler refuses, with the reason, unless that code is never used.
std::string translated(std::string_view preprocessed, Target target);

/// Why the statement cannot be translated, as far as that shows without the statements round it.
std::optional<std::string> unsupported_in(const AsmStatement& statement, Target target);

}  // namespace polygpu::ptx
