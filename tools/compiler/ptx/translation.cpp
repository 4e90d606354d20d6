#include "compiler/ptx/translation.hpp"

#include <functional>
#include <map>
#include <set>

#include "compiler/ptx/matching.hpp"
#include "compiler/ptx/operands.hpp"
#include "compiler/source/edits.hpp"

namespace polygpu::ptx {
namespace {

using namespace polygpu::source;

std::string joined(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

bool is_branch(const Instruction& instruction) {
  return instruction.name == "bra" || instruction.name == "bra.uni";
}

/// A constraint without its =, + and &.
std::string_view kind_of(const Binding& binding) {
  return std::string_view(binding.constraint)
      .substr(std::min(binding.constraint.find_first_not_of("=+&"), binding.constraint.size()));
}

void check_constraints(const AsmStatement& statement) {
  for (const Binding& binding : statement.bindings) {
    const std::string_view kind = kind_of(binding);
    if (kind.size() != 1 || kind.find_first_of("hrlfdn") != 0)
      throw Refusal("the constraint '" + binding.constraint + "' is not supported");
  }
}

/// The labels of one asm statement. Each belongs to a block, in all of which it is known.
class Labels {
 public:
  Labels(const std::vector<Statement>& statements, Index keyword) : keyword_(keyword) {
    std::size_t block = 0;
    for (std::size_t at = 0; at < statements.size(); ++at) {
      if (const auto* brace = std::get_if<Brace>(&statements[at])) {
        if (*brace == Brace::open) outer_blocks_.push_back(block);
        block = *brace == Brace::open ? outer_blocks_.size() - 1 : outer_blocks_[block];
      }
      if (const auto* label = std::get_if<Label>(&statements[at]))
        places_.emplace(std::pair(block, label->name), at);
      blocks_.push_back(block);
    }
  }

  /// The C++ label that stands for the statement at that place.
  [[nodiscard]] std::string label_at(std::size_t place) const {
    return "polygpu_label_" + std::to_string(keyword_) + '_' + std::to_string(place);
  }

  /// The place of the label that a branch at `place` means.
  [[nodiscard]] std::size_t target_of(const Instruction& branch, std::size_t place) const {
    if (branch.operands.size() != 1) throw Refusal("'bra' needs one label");
    const std::string& name = branch.operands[0].parts[0][0];
    for (std::size_t block = blocks_[place];; block = outer_blocks_[block]) {
      if (const auto found = places_.find({block, name}); found != places_.end()) return found->second;
      if (block == 0)
        throw Refusal("the label '" + name + "' must be in the same asm statement as the branch to it");
    }
  }

 private:
  Index keyword_;
  std::vector<std::size_t> outer_blocks_{0};  ///< By block. Block 0 is the asm statement itself.
  std::vector<std::size_t> blocks_;           ///< By statement.
  std::map<std::pair<std::size_t, std::string>, std::size_t> places_;
};

/// Writes the C++ for one asm statement, but for the declarations of its registers. It borrows all that it is
/// given, and throws Refusal.
class StatementWriter {
 public:
  StatementWriter(const Code& code, const AsmStatement& statement, Registers& registers, Target target)
      : code_(code),
        statement_(statement),
        registers_(registers),
        operands_(registers, statement.bindings.size(), target),
        target_(target) {}

  std::string run() {
    check_constraints(statement_);
    const std::string body = instructions();
    // A volatile load must happen each time, and not once before a loop.
    const bool keeps_order = statement_.clobbers_memory || (statement_.is_volatile && loads_);
    const std::string barrier = keeps_order ? R"(asm volatile("" ::: "memory"); )" : "";
    return bound_variables() + barrier + body + barrier + outputs();
  }

 private:
  static std::string place_variable(std::size_t number) { return "polygpu_place_" + std::to_string(number); }

  /// nvcc lets an output be cast, and ignores the cast.
  [[nodiscard]] std::string without_cast(Span expression) const {
    const Index after = code_.next(expression.first + 1);
    const bool is_cast =
        code_[expression.first + 1] == "(" && (code_[after].is_word() || code_[after] == "*");
    return is_cast ? '(' + code_.spelling({after, expression.last}) : code_.spelling(expression);
  }

  [[nodiscard]] std::string bound_variables() const {
    std::string text;
    for (std::size_t number = 0; number < statement_.bindings.size(); ++number) {
      const Binding& binding = statement_.bindings[number];
      std::string initial = code_.spelling(binding.expression);
      if (binding.is_output()) {
        text += "auto& " + place_variable(number) + " = " + without_cast(binding.expression) + "; ";
        initial = binding.constraint.starts_with('+') ? place_variable(number) : "";
      }
      text +=
          "[[maybe_unused]] " + in_library("Register") + ' ' + bound_variable(number) + '{' + initial + "}; ";
    }
    return text;
  }

  [[nodiscard]] std::string outputs() const {
    std::string text;
    for (std::size_t number = 0; number < statement_.bindings.size(); ++number) {
      if (statement_.bindings[number].is_output())
        text += bound_variable(number) + ".write_to(" + place_variable(number) + "); ";
    }
    return text;
  }

  std::string instructions() {
    const std::vector<Statement> statements = read_statements(statement_.text);
    const Labels labels(statements, statement_.whole.first);
    std::vector<std::string> texts(statements.size());
    std::set<std::size_t> targets;
    for (std::size_t at = 0; at < statements.size(); ++at) {
      if (const auto* declaration = std::get_if<Declaration>(&statements[at]))
        registers_.declare(*declaration);
      if (const auto* brace = std::get_if<Brace>(&statements[at])) {
        if (*brace == Brace::open) registers_.open_block();
        if (*brace == Brace::close) registers_.close_block();
      }
      const auto* instruction = std::get_if<Instruction>(&statements[at]);
      if (instruction == nullptr) continue;
      const std::string action =
          is_branch(*instruction)
              ? "goto " + labels.label_at(*targets.insert(labels.target_of(*instruction, at)).first) + ';'
              : call(*instruction);
      if (instruction->guard)
        texts[at] = "if (static_cast<bool>(" + operands_.value(*instruction->guard) + ")) ";
      texts[at] += "{ " + action + " } ";
    }
    std::string text;
    for (std::size_t at = 0; at < statements.size(); ++at)
      text += targets.contains(at) ? labels.label_at(at) + ":; " : texts[at];
    return text;
  }

  std::string call(Instruction instruction) {
    for (Operand& operand : instruction.operands) operand = operands_.spelled_out(operand);
    const auto [form, template_arguments, rules] = match(instruction, target_);
    loads_ = loads_ || form->function == "load";

    std::string text = in_library(form->function);
    std::vector<std::string> parts;
    for (const std::string& argument : template_arguments) {
      const bool is_literal = argument == "true" || argument == "false" || integer_of(argument);
      parts.push_back(is_literal ? argument : in_library(argument));
    }
    if (!parts.empty()) text += '<' + joined(parts) + '>';
    parts.clear();
    for (std::size_t at = 0; at < rules.size(); ++at) {
      if (!rules[at].is_result) parts.push_back(argument_for(instruction.operands[at], rules[at]));
    }
    text += '(' + joined(parts) + ");";
    if (rules.empty() || !rules[0].is_result) return text;
    return "[[maybe_unused]] const auto polygpu_result = " + text +
           assignments(instruction.operands[0], rules[0]);
  }

  std::string argument_for(const Operand& operand, const OperandRule& rule) {
    if (rule.may_select_part) return operands_.value_or_part(operand.parts[0]);
    std::vector<std::string> values;
    values.reserve(operand.parts.size());
    for (const Expression& part : operand.parts) values.push_back(operands_.value(part));
    return rule.kind == Operand::Kind::vector ? '{' + joined(values) + '}' : values[0];
  }

  std::string assignments(const Operand& operand, const OperandRule& rule) {
    std::string text;
    for (std::size_t at = 0; at < operand.parts.size(); ++at) {
      std::string member;
      if (rule.kind == Operand::Kind::pair) member = at == 0 ? ".value" : ".predicate";
      if (rule.kind == Operand::Kind::vector) member = ".at[" + std::to_string(at) + ']';
      if (const auto variable = operands_.destination(operand.parts[at]))
        text += ' ' + *variable + " = " + in_library("Register") + "(polygpu_result" + member + ");";
    }
    return text;
  }

  const Code& code_;
  const AsmStatement& statement_;
  Registers& registers_;
  OperandWriter operands_;
  Target target_;
  bool loads_ = false;
};

/// The reason as a string literal. With separable compilation it is AMD's linker that shows it, which knows
/// no lines, so it has the place.
std::string message_for(const Place& place, std::string_view reason) {
  std::string message(place.file.substr(0, place.file.size() - 1));  // without its closing quote
  if (!message.starts_with('"') || !place.file.ends_with('"')) message = "\"";
  message += ':' + std::to_string(place.line) + ": inline PTX: ";
  for (const char letter : reason) {
    if (letter == '"' || letter == '\\') message += '\\';
    message += letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return message + '"';
}

/// Where a global declaration may stand before that token: after the last semicolon outside all brackets.
Index global_place_before(const Code& code, Index index) {
  while (code.enclosing_brace(index) >= 0) index = code.enclosing_brace(index);
  while (index > 0 && code[index - 1] != ";") index = code.previous(index);
  return index;
}

/// Returns a call that compiles only if it is dropped, and declares its function.
std::string refusing_call(const Code& code, Index keyword, const Refusal& refusal, Target target,
                          Edits& edits) {
  const std::string message = message_for(code.place(keyword), refusal.what());
  const std::string name = "polygpu_refused_" + std::to_string(std::hash<std::string>{}(message));
  const std::string sides = target == Target::amd ? "host, device, " : "";
  // clang overlooks the attribute on a call that may throw.
  const std::string declaration =
      " __attribute__((" + sides + "error(" + message + "))) void " + name + "() noexcept; ";
  if (const Index place = global_place_before(code, keyword); place > 0) {
    edits.insert_between(place - 1, declaration);
  } else {
    edits.insert_before(0, declaration);
  }
  return "::" + name + "(); ";
}

std::vector<AsmStatement> ptx_statements_of(const Code& code) {
  std::vector<AsmStatement> statements;
  for (Index index = 0; index < code.size(); ++index) {
    std::optional<AsmStatement> statement = asm_statement_at(code, index);
    if (!statement || code.enclosing_brace(index) < 0 || code[statement->whole.last + 1] != ";" ||
        !is_ptx(*statement))
      continue;
    index = statement->whole.last;
    statements.push_back(std::move(*statement));
  }
  return statements;
}

}  // namespace

os::Command with_library_header(os::Command command) {
  auto place = std::ranges::find(command, "-include");
  if (command.end() - place >= 2 && place[1] == "hip/hip_runtime.h") place += 2;
  command.insert(place, {"-include", "polygpu/ptx/instructions.hpp"});
  return command;
}

os::Command options_for_preprocessed_text() {
  return {"-Qunused-arguments", "-Wno-gnu-line-marker",          "-Wno-parentheses-equality",
          "-Wno-unused-value",  "-Wno-constant-logical-operand", "-Wno-tautological-compare"};
}

bool is_ptx(const AsmStatement& statement) {
  if (!is_blank(statement.text)) return starts_like_ptx(statement.text);
  // An empty one only holds the optimizer back. It may stay, unless other compilers would misread it.
  const auto is_nvidias = [](const Binding& binding) {
    return kind_of(binding).size() == 1 && kind_of(binding).find_first_of("hlfd") == 0;
  };
  return statement.text.find_first_not_of(" \n") != std::string::npos ||
         std::ranges::any_of(statement.bindings, is_nvidias);
}

bool has_ptx(const Code& preprocessed) { return !ptx_statements_of(preprocessed).empty(); }

std::string translated(std::string_view preprocessed, Target target) {
  const Code code(preprocessed);
  const std::vector<AsmStatement> statements = ptx_statements_of(code);
  Edits edits(code);
  Registers registers(code);
  std::vector<std::string> bodies;
  for (const AsmStatement& statement : statements) {
    registers.begin_statement(statement.whole.first);
    try {
      bodies.push_back(StatementWriter(code, statement, registers, target).run());
    } catch (const Refusal& refusal) {
      bodies.push_back(refusing_call(code, statement.whole.first, refusal, target, edits));
    }
  }

  for (std::size_t at = 0; at < statements.size(); ++at) {
    const Span whole = statements[at].whole;
    edits.erase({whole.first, whole.last + 1});
    edits.replace(whole.first, registers.declarations(whole.first, Registers::Place::before) + "{ " +
                                   registers.declarations(whole.first, Registers::Place::within) +
                                   bodies[at] + '}');
  }
  return edits.apply();
}

std::optional<std::string> unsupported_in(const AsmStatement& statement, Target target) try {
  check_constraints(statement);
  for (const Statement& each : read_statements(statement.text)) {
    const auto* instruction = std::get_if<Instruction>(&each);
    if (instruction != nullptr && !is_branch(*instruction)) match(*instruction, target);
  }
  return std::nullopt;
} catch (const Refusal& refusal) {
  return refusal.what();
}

}  // namespace polygpu::ptx
