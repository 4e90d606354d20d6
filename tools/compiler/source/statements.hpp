// The statements of a function's body, as far as they steer it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/source/code.hpp"

namespace polygpu::source {

struct Statement {
  enum class Kind : std::uint8_t {
    simple,  ///< An expression, a declaration or a jump.
    block,
    branch,  ///< if, switch, or the `do ... while (0)` of a macro.
    loop,
    label,
  };

  Kind kind;
  Span whole;
  /// What it evaluates by itself: all of a simple statement, the parentheses of a branch or a loop, or
  /// nothing.
  Span own;
  std::vector<Statement> parts;
};

/// The block that opens at `brace`. None if it cannot be read as statements.
std::optional<Statement> read_block(const Code& code, Index brace);

/// Whether a lambda's captures open here.
bool opens_lambda(const Code& code, Index bracket);
/// The body of the lambda whose captures open here.
std::optional<Span> lambda_body(const Code& code, Index bracket);

/// Whether the two tokens from `first` on are one operator of that spelling, such as `&&`.
bool is_operator(const Code& code, Index first, std::string_view spelling);
/// Whether this is the `=` of an assignment, plain or compound, or of an initializer.
bool is_assignment(const Code& code, Index index);

}  // namespace polygpu::source
