#include "compiler/ptx/operands.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace polygpu::ptx {
namespace {

using namespace polygpu::source;

constexpr std::string_view axis_names = "xyzw", color_names = "rgba";

bool is_sign(std::string_view word) { return word.find_first_of("()+-*/<>&|^~!") == 0; }

/// Splits v.x into v and x.
std::pair<std::string_view, std::string_view> name_and_suffix(std::string_view word) {
  const std::size_t dot = word.find('.');
  if (dot == std::string_view::npos) return {word, ""};
  return {word.substr(0, dot), word.substr(dot + 1)};
}

/// Which of the registers of r<3> the name is. It is 0 for a declaration of one.
std::optional<std::uint64_t> place_in(const Declaration& declaration, std::string_view name) {
  if (!declaration.count) return name == declaration.name ? std::optional(0) : std::nullopt;
  if (!name.starts_with(declaration.name)) return std::nullopt;
  const std::string_view digits = name.substr(declaration.name.size());
  const std::optional<std::uint64_t> number = integer_of(digits);
  return number && *number < *declaration.count && std::to_string(*number) == digits ? number : std::nullopt;
}

/// 0f and 0d are followed by the bits of a float and of a double.
std::optional<std::string> real_literal(std::string_view word, bool is_negated) {
  const auto literal = [&](std::string_view type, std::uint64_t bits, unsigned sign_place) {
    return in_library(type) + '{' + std::to_string(bits ^ std::uint64_t{is_negated} << sign_place) + "ULL}";
  };
  if (word.size() > 2 && word[0] == '0' && std::string_view("fFdD").find(word[1]) != std::string_view::npos) {
    const bool is_float = word[1] == 'f' || word[1] == 'F';
    const std::optional<std::uint64_t> bits = integer_of("0x" + std::string(word.substr(2)));
    if (!bits || word.size() != (is_float ? 10 : 18)) return std::nullopt;
    return is_float ? literal("FloatLiteral", *bits, 31) : literal("DoubleLiteral", *bits, 63);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (is_name(word) || word.find_first_of(".eE") == std::string_view::npos || error != std::errc() ||
      end != word.end())
    return std::nullopt;
  return literal("DoubleLiteral", std::bit_cast<std::uint64_t>(value), 63);
}

}  // namespace

std::string in_library(std::string_view name) { return "::polygpu::port::ptx::" + std::string(name); }

std::string bound_variable(std::size_t number) { return "polygpu_operand_" + std::to_string(number); }

void Registers::begin_statement(Index keyword) {
  keyword_ = keyword;
  depth_ = 0;
  // An earlier statement's registers last as long as its C++ block, if it stands directly in one.
  std::erase_if(in_scope_, [&](const Declared& earlier) {
    return code_.partner(code_.enclosing_brace(earlier.keyword)) < keyword ||
           !is_any_of(code_[earlier.keyword - 1], {";", "{", "}"});
  });
}

void Registers::close_block() {
  if (depth_ == 0) return;  // an earlier statement opened it
  std::erase_if(in_scope_,
                [&](const Declared& each) { return each.keyword == keyword_ && each.depth == depth_; });
  --depth_;
}

void Registers::declare(const Declaration& declaration) {
  in_scope_.push_back({declaration, keyword_, depth_, declared_count_++});
}

std::vector<std::string> Registers::variables_of(std::string_view name) {
  for (auto declared = in_scope_.rbegin(); declared != in_scope_.rend(); ++declared) {
    const std::optional<std::uint64_t> place = place_in(declared->declaration, name);
    if (!place) continue;
    std::vector<std::string> variables;
    for (const char axis : axis_names.substr(0, declared->declaration.elements)) {
      variables.push_back("polygpu_register_" + std::to_string(declared->number) + '_' +
                          std::to_string(*place) + axis);
      Variable& variable = used_[declared->keyword][variables.back()];
      variable.is_predicate = declared->declaration.is_predicate;
      if (declared->keyword != keyword_) variable.place = Place::before;
    }
    return variables;
  }
  return {};
}

std::string Registers::declarations(Index keyword, Place place) const {
  const auto used = used_.find(keyword);
  if (used == used_.end()) return "";
  std::string text;
  for (const auto& [name, variable] : used->second) {
    if (variable.place == place)
      text += "[[maybe_unused]] " + (variable.is_predicate ? "bool" : in_library("Register")) + ' ' + name +
              "{}; ";
  }
  return text;
}

Operand OperandWriter::spelled_out(const Operand& operand) {
  if (operand.kind != Operand::Kind::scalar || operand.parts[0].size() != 1) return operand;
  const std::string& name = operand.parts[0][0];
  const std::size_t elements = registers_.variables_of(name).size();
  if (elements < 2) return operand;
  Operand list{Operand::Kind::vector, {}};
  for (const char axis : axis_names.substr(0, elements)) list.parts.push_back({name + '.' + axis});
  return list;
}

std::string OperandWriter::value(const Expression& expression) {
  if (expression.size() == 1 || (expression.size() == 2 && expression[0] == "-")) {
    if (const auto literal = real_literal(expression.back(), expression.size() == 2)) return *literal;
  }
  if (expression.size() == 1) return term(expression[0]);
  if (expression.size() == 2 && expression[0] == "!")
    return "!static_cast<bool>(" + term(expression[1]) + ')';
  std::string text = in_library("Register") + '(';
  for (const std::string& word : expression)
    text += is_sign(word) ? word + ' ' : "static_cast<long long>(" + term(word) + ") ";
  return text + ')';
}

std::string OperandWriter::value_or_part(const Expression& expression) {
  const auto [name, selector] = name_and_suffix(expression[0]);
  const bool selects =
      expression.size() == 1 && selector.size() == 2 && selector[1] >= '0' &&
      ((selector[0] == 'b' && selector[1] <= '3') || (selector[0] == 'h' && selector[1] <= '1'));
  const std::string whole = selects ? term(std::string(name)) : value(expression);
  const std::string bits = !selects ? "32" : selector[0] == 'b' ? "8" : "16";
  return in_library("WordPart") + '{' + whole + ", " + bits + ", " + (selects ? selector[1] : '0') + '}';
}

std::optional<std::string> OperandWriter::destination(const Expression& expression) {
  if (expression == Expression{"_"}) return std::nullopt;
  std::optional<std::string> found = expression.size() == 1 ? variable(expression[0]) : std::nullopt;
  if (!found)
    throw Refusal("a result cannot go to '" + *std::ranges::find_if_not(expression, is_sign) +
                  "', which is no register in scope");
  return found;
}

std::optional<std::string> OperandWriter::variable(std::string_view name) {
  if (const auto number = name.starts_with('%') ? integer_of(name.substr(1)) : std::nullopt) {
    if (*number >= bound_count_) throw Refusal("the asm statement has no operand " + std::string(name));
    return bound_variable(*number);
  }
  const auto [own_name, suffix] = name_and_suffix(name);
  const std::vector<std::string> variables = registers_.variables_of(own_name);
  if (suffix.empty()) return variables.size() == 1 ? std::optional(variables[0]) : std::nullopt;
  const std::size_t element = std::min(axis_names.find(suffix), color_names.find(suffix));
  const bool is_element = suffix.size() == 1 && variables.size() > 1 && element < variables.size();
  return is_element ? std::optional(variables[element]) : std::nullopt;
}

std::string OperandWriter::term(const std::string& word) {
  if (const auto number = integer_of(word))
    return in_library("Register") + '(' + std::to_string(*number) + "ULL)";
  if (!is_name(word)) throw Refusal("'" + word + "' is no number that may stand there");
  if (const auto found = variable(word)) return *found;
  return in_library("Register") + '(' + special_register(word) + ')';
}

std::string OperandWriter::special_register(std::string_view name) const {
  const auto [own_name, axis] = name_and_suffix(name);
  const auto special = std::ranges::find(special_registers(), own_name, &SpecialRegister::name);
  const bool has_axis = axis == "x" || axis == "y" || axis == "z";
  if (special == special_registers().end() || (special->has_axes ? !has_axis : !axis.empty()))
    throw Refusal("'" + std::string(name) +
                  "' is neither a register in scope nor a special register that is supported");
  if (target_ == Target::amd && !special->is_for_amd)
    throw Refusal("the special register '" + std::string(name) + "' is not supported on AMD GPUs");
  return in_library(special->function) + "()" + (has_axis ? '.' + std::string(axis) : "");
}

}  // namespace polygpu::ptx
