// Finds an instruction's form in the table.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ptx/reader.hpp"
#include "compiler/ptx/table.hpp"

namespace polygpu::ptx {

/// What a form asks of one operand. table.hpp has the notation.
struct OperandRule {
  Operand::Kind kind = Operand::Kind::scalar;
  bool is_result = false;
  bool is_optional = false;
  bool may_select_part = false;
  std::optional<std::size_t> length = std::nullopt;  ///< Of a vector, if it is fixed.
};

struct Match {
  const Form* form;
  std::vector<std::string> template_arguments;  ///< Names are relative to the functions' namespace.
  std::vector<OperandRule> rules;               ///< One for each operand that was given.
};

/// The template arguments, if a name such as add.rn.f32 has the form's syntax.
std::optional<std::vector<std::string>> match_name(const Form& form, std::string_view name);

/// Throws Refusal if there is none for that target.
Match match(const Instruction& instruction, Target target);

}  // namespace polygpu::ptx
