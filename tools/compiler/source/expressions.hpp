// Finds casts, divisions, shifts and assignments in a function's body, with their operands. It knows no
// types, so it leaves out whatever could be read in two ways, such as `f(a < b, c > (d) / e)` or `(a) - b /
// c`.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "compiler/source/code.hpp"

namespace polygpu::source {

using Names = std::set<std::string_view>;

/// One of / % << >>, one of /= %= <<= >>=, or the = of a statement.
struct Operation {
  Span left;
  Span sign;
  Span right;
};

/// (type)operand, type(operand) or static_cast<type>(operand).
struct Cast {
  Span type;
  Span operand;
};

/// name = value, in a declaration.
struct Initialization {
  Index name;
  Span value;
};

struct Expressions {
  std::vector<Operation> operations;
  std::vector<Cast> casts;
  std::vector<Initialization> initializations;
  std::vector<Span> returned;  ///< Also by the lambdas and the local classes in the body.
};

/// Such as `unsigned` or `int32_t`.
bool is_integer_type(const Token& token);
/// An integer type, `float` or `double`.
bool is_number_type(const Token& token);
/// A word that is no keyword of a statement, an operator or a declaration. It may name a type.
bool is_name(const Token& token);

/// `types` are further names that are certain to be types in `body`.
Expressions expressions_in(const Code& code, Span body, const Names& types);

}  // namespace polygpu::source
