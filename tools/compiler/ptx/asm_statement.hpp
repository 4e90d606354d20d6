// The C++ side of inline assembly: asm volatile("text" : outputs : inputs : clobbers);
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/source/code.hpp"

namespace polygpu::ptx {

/// "constraint"(expression)
struct Binding {
  std::string constraint;
  source::Span expression;  ///< With its parentheses.

  [[nodiscard]] bool is_output() const { return constraint.starts_with('=') || constraint.starts_with('+'); }
};

struct AsmStatement {
  source::Span whole;             ///< From the keyword to the closing parenthesis.
  std::string text;               ///< The string literals, joined, with their escapes resolved.
  std::vector<Binding> bindings;  ///< In the order in which the text numbers them.
  bool is_volatile = false;
  bool clobbers_memory = false;
};

/// Nothing unless one starts at that token, and its text is made of string literals alone.
std::optional<AsmStatement> asm_statement_at(const source::Code& code, source::Index index);

}  // namespace polygpu::ptx
