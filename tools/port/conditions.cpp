#include "conditions.hpp"

#include <array>
#include <cstdlib>
#include <string>

namespace port {
namespace {

using namespace polygpu::source;

struct Operator {
  std::string_view spelling;
  int precedence;
};

// Each comes before those that it starts with. Conditions with any other have no value.
constexpr auto operators = std::to_array<Operator>({{"||", 1},
                                                    {"&&", 2},
                                                    {"==", 3},
                                                    {"!=", 3},
                                                    {"<=", 4},
                                                    {">=", 4},
                                                    {"<", 4},
                                                    {">", 4},
                                                    {"+", 5},
                                                    {"-", 5},
                                                    {"*", 6}});

Value apply(std::string_view operation, Value left, Value right) {
  if (operation == "||" && (left.value_or(0) != 0 || right.value_or(0) != 0)) return 1;
  if (operation == "&&" && (left == 0 || right == 0)) return 0;
  if (!left || !right) return std::nullopt;
  if (operation == "||" || operation == "&&") return *left != 0;
  if (operation == "==") return *left == *right;
  if (operation == "!=") return *left != *right;
  if (operation == "<=") return *left <= *right;
  if (operation == ">=") return *left >= *right;
  if (operation == "<") return *left < *right;
  if (operation == ">") return *left > *right;
  // Without a sign, so that it wraps.
  const auto one = static_cast<std::uint64_t>(*left), other = static_cast<std::uint64_t>(*right);
  if (operation == "*") return static_cast<std::int64_t>(one * other);
  return static_cast<std::int64_t>(operation == "+" ? one + other : one - other);
}

/// Reads an expression from left to right.
class Evaluator {
 public:
  Evaluator(const Code& directive, Index first, const Macros& macros)
      : code_(directive), next_(first), macros_(macros) {}

  Value whole() {
    const Value value = binary(0);
    return next_ == code_.size() ? value : std::nullopt;
  }

 private:
  static constexpr int max_depth = 100;

  [[nodiscard]] const Operator* operator_here() const {
    const std::string pair =
        std::string(code_[next_].text) + std::string(code_.touches_next(next_) ? code_[next_ + 1].text : "");
    const auto* found = std::ranges::find_if(
        operators, [&](const Operator& known) { return pair.starts_with(known.spelling); });
    return found != operators.end() ? found : nullptr;
  }

  /// Up to an operator that binds no more tightly than `precedence`.
  Value binary(int precedence) {
    Value left = unary();
    for (const Operator* found = operator_here(); found != nullptr && found->precedence > precedence;
         found = operator_here()) {
      next_ += std::ssize(found->spelling);
      left = apply(found->spelling, left, binary(found->precedence));
    }
    return left;
  }

  Value unary() {
    const Token& token = code_[next_++];
    if (token.kind == Token::Kind::number) return std::strtoll(std::string(token.text).c_str(), nullptr, 0);
    if (token.is_word()) return word(token.text);
    if (!is_any_of(token, {"!", "("}) || depth_ == max_depth) return std::nullopt;
    ++depth_;
    const Value value = token == "!" ? apply("==", unary(), 0) : binary(0);
    --depth_;
    return token == "!" || code_[next_++] == ")" ? value : std::nullopt;
  }

  Value word(std::string_view name) {
    const Index after = next_;
    const bool is_call = code_[after] == "(";
    if (is_call || name == "defined") next_ = code_.next(after);
    if (name == "defined") return macros_.find(code_[is_call ? after + 1 : after].text).is_defined;
    if (name == "__has_include" && next_ > after + 2) {
      const std::string header = code_.spelling({after + 1, next_ - 2});
      return macros_.has_include(std::string_view(header).substr(1, header.size() - 2));
    }
    if (name == "true" || name == "false") return name == "true";
    return is_call ? std::nullopt : macros_.find(name).value;
  }

  const Code& code_;
  Index next_;
  const Macros& macros_;
  int depth_ = 0;
};

}  // namespace

Value value_of(const Code& directive, Index first, const Macros& macros) {
  return Evaluator(directive, first, macros).whole();
}

}  // namespace port
