#include "compiler/ptx/matching.hpp"

#include <algorithm>
#include <map>

namespace polygpu::ptx {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
  return parts;
}

/// PTX's types are a letter or two and a width, as in u32, bf16x2 and e4m3.
bool is_type(std::string_view word) {
  const std::size_t digit = word.find_first_of("0123456789");
  const std::string_view family = word.substr(0, digit);
  const bool has_width =
      digit != std::string_view::npos &&
      (family == "bf" || family == "tf" || (digit == 1 && family.find_first_of("befsu") == 0));
  return (has_width && !word.ends_with('e')) || word == "pred";  // f4e and b4e are modes of prmt
}

/// One word of a form's syntax.
struct Slot {
  std::map<std::string_view, std::string> arguments;  ///< By the word that fills it. Empty for no argument.
  std::optional<std::string> if_absent;               ///< Nothing if it must be filled.
};

Slot slot_of(std::string_view notation) {
  const bool is_ignored = notation.starts_with('~'), is_optional = notation.ends_with('?');
  notation = notation.substr(is_ignored ? 1 : 0, notation.size() - (is_ignored || is_optional ? 1 : 0));
  Slot slot;
  std::string for_none = "false";
  for (const std::string_view alternative : split(notation, "|")) {
    if (!alternative.starts_with('<')) {
      slot.arguments[alternative] = is_type(alternative) ? alternative : is_optional ? "true" : "";
      continue;
    }
    const Choice& choice =
        *std::ranges::find(choices(), alternative.substr(1, alternative.size() - 2), &Choice::name);
    const std::string scope = choice.enumeration.empty() ? "" : std::string(choice.enumeration) + "::";
    for (const std::string_view word : split(choice.words, " ")) {
      const std::vector<std::string_view> spellings = split(word, "=");
      slot.arguments[spellings.front()] =
          choice.enumeration == "Hint" ? "" : scope + std::string(spellings.back());
    }
    for_none = std::string(choice.enumeration) + "{}";
  }
  if (is_optional) slot.if_absent = for_none;
  if (is_ignored) {
    for (auto& [word, argument] : slot.arguments) argument.clear();
    slot.if_absent = "";
  }
  return slot;
}

const std::vector<Slot>& slots_of(const Form& form) {
  static const std::vector<std::vector<Slot>> all = [] {
    std::vector<std::vector<Slot>> made;
    for (const Form& each : forms()) {
      std::vector<Slot>& slots = made.emplace_back();
      for (const std::string_view notation : split(each.syntax, " ")) slots.push_back(slot_of(notation));
    }
    return made;
  }();
  return all[static_cast<std::size_t>(&form - forms().data())];
}

OperandRule rule_of(std::string_view notation) {
  OperandRule rule{.is_result = notation.starts_with('d') || notation.starts_with("{d"),
                   .is_optional = notation.ends_with('?'),
                   .may_select_part = notation.ends_with(".part")};
  if (notation == "d|p") rule.kind = Operand::Kind::pair;
  if (notation.starts_with('[')) rule.kind = Operand::Kind::address;
  if (notation.starts_with('{')) {
    rule.kind = Operand::Kind::vector;
    rule.length = integer_of(notation.substr(2, notation.size() - 3));
  }
  return rule;
}

/// A scalar will do for a vector of one, and for a pair.
bool fits(const Operand& operand, const OperandRule& rule) {
  if (rule.length && operand.parts.size() != *rule.length) return false;
  if (operand.kind == Operand::Kind::scalar) return rule.kind != Operand::Kind::address;
  return operand.kind == rule.kind && (operand.kind != Operand::Kind::address || operand.parts.size() == 1);
}

std::optional<std::vector<OperandRule>> match_operands(const Form& form,
                                                       const std::vector<Operand>& operands) {
  std::vector<OperandRule> rules;
  for (const std::string_view notation : split(form.operands, ", ")) {
    const OperandRule rule = rule_of(notation);
    if (rules.size() == operands.size()) return rule.is_optional ? std::optional(rules) : std::nullopt;
    if (!fits(operands[rules.size()], rule)) return std::nullopt;
    rules.push_back(rule);
  }
  return rules.size() == operands.size() ? std::optional(rules) : std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> match_name(const Form& form, std::string_view name) {
  const std::vector<Slot>& slots = slots_of(form);
  if (!slots.front().arguments.contains(name.substr(0, name.find('.')))) return std::nullopt;
  std::vector<std::string_view> words = split(name, ".");
  std::vector<std::string> arguments;
  for (const Slot& slot : slots) {
    // Of the types that are left, only the first may be taken.
    const auto first_type = std::ranges::find_if(words, is_type);
    const auto word = std::ranges::find_if(words, [&](std::string_view each) {
      return slot.arguments.contains(each) && (!is_type(each) || each == *first_type);
    });
    const std::optional<std::string> argument =
        word != words.end() ? slot.arguments.at(*word) : slot.if_absent;
    if (!argument) return std::nullopt;
    if (!argument->empty()) arguments.push_back(*argument);
    if (word != words.end()) words.erase(word);
  }
  return words.empty() ? std::optional(arguments) : std::nullopt;
}

Match match(const Instruction& instruction, Target target) {
  std::string problem = "is not supported";
  for (const Form& form : forms()) {
    std::optional<std::vector<std::string>> arguments = match_name(form, instruction.name);
    if (!arguments) continue;
    const std::optional<std::vector<OperandRule>> rules = match_operands(form, instruction.operands);
    if (!rules) {
      problem = "is not supported with these operands";
    } else if (target == Target::amd && !form.is_for_amd) {
      problem = "is not supported on AMD GPUs";
    } else {
      if (!rules->empty() && rules->front().is_result && rules->front().kind == Operand::Kind::vector &&
          !rules->front().length)
        arguments->push_back(std::to_string(instruction.operands.front().parts.size()));
      return {&form, *arguments, *rules};
    }
  }
  throw Refusal("the instruction '" + instruction.name + "' " + problem);
}

}  // namespace polygpu::ptx
