#include "compiler/source/expressions.hpp"

#include <cstdint>
#include <optional>

namespace polygpu::source {
namespace {

bool is_named_cast(const Token& token) {
  return is_any_of(token, {"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"});
}

/// Reads one level of brackets at a time, from left to right, so that it always knows where an operand
/// begins. After what it cannot read, such as a declaration, it goes on at the next `=` or `;`. It borrows
/// the code and the types.
class ExpressionReader {
 public:
  ExpressionReader(const Code& code, const Names& types) : code_(code), types_(types) {}

  Expressions read(Span body) && {
    for (Index at = body.first; at < body.last; ++at) {
      // In these, int(x) is a function's type.
      if (is_any_of(code_[at], {"using", "typedef"})) at = end_of_statement(at, body.last);
      if (code_.partner(at) > at) read_level({at, code_.partner(at)});
    }
    return std::move(found_);
  }

 private:
  /// What the `<` after a name is.
  enum class Angle : std::uint8_t { comparison, template_arguments, unknown };

  void read_level(Span brackets) {
    const bool holds_statements = code_[brackets.first] == "{";
    for (Index at = brackets.first + 1; at < brackets.last;) {
      const Index start = after_statement_heads(at, brackets.last);
      const auto after = read_expression(start);
      if (after && holds_statements && code_[*after] == ";" &&
          is_any_of(code_[start - 1], {";", "{", "}", ")", ":", "else"}))
        note_assignment({start, *after - 1});
      if (after && code_[start - 1] == "return" && code_[*after] == ";")
        found_.returned.push_back({start, *after - 1});
      at = after ? *after + 1 : read_declaration(start, brackets.last) + 1;
    }
  }

  /// Passes over blocks, labels, `if (...)` and the like.
  [[nodiscard]] Index after_statement_heads(Index at, Index end) const {
    while (at < end) {
      if (is_any_of(code_[at], {"{", "else", "do", "return", "try"})) {
        at = code_.next(at);
      } else if (is_any_of(code_[at], {"if", "for", "while", "switch", "catch"})) {
        at = code_.next(code_[at + 1] == "constexpr" ? at + 2 : at + 1);
      } else if (is_any_of(code_[at], {"case", "default"})) {
        while (at < end && code_[at] != ":") at = code_.next(at);
        ++at;
      } else {
        break;
      }
    }
    return at;
  }

  [[nodiscard]] Index end_of_statement(Index at, Index end) const {
    while (at < end && code_[at] != ";") at = code_.next(at);
    return at;
  }

  /// Reads the initializers from `at` on. Returns where the statement ends.
  Index read_declaration(Index at, Index end) {
    if (is_any_of(code_[at], {"using", "typedef"})) return end_of_statement(at, end);
    while (at < end && code_[at] != ";") {
      const Span sign = sign_at(at);
      const auto after =
          is(sign, {"="}) && code_[at - 1] != "operator" ? read_expression(at + 1) : std::nullopt;
      if (after && is_name(code_[at - 1])) found_.initializations.push_back({at - 1, {at + 1, *after - 1}});
      at = after.value_or(code_.next(sign.last));
    }
    return at;
  }

  void note_assignment(Span statement) {
    const auto last = end_of_operand(statement.first, false);
    if (!last || !is(sign_at(*last + 1), {"="})) return;
    // `T (*rows)[3] = p` declares.
    const auto name_end = end_of_name(statement.first);
    if (name_end && code_[*name_end + 1] == "(" && !is_named_cast(code_[statement.first])) return;
    found_.operations.push_back(
        {{statement.first, *last}, {*last + 1, *last + 1}, {*last + 2, statement.last}});
  }

  /// Returns the comma, semicolon or bracket after the expression.
  std::optional<Index> read_expression(Index first) {
    std::optional<Operation> compound;
    for (Index at = first;;) {
      const auto after = read_arithmetic(at);
      if (!after) return std::nullopt;
      if (is_any_of(code_[*after], {",", ";", ")", "]", "}"})) {
        if (compound)
          found_.operations.push_back({compound->left, compound->sign, {compound->right.first, *after - 1}});
        return after;
      }
      const Span sign = sign_at(*after);
      if (!is(sign, {"<", ">", "<=", ">=", "==", "!=", "&",  "|",  "^",  "&&", "||",  "?",
                     ":", "=", "+=", "-=", "*=", "&=", "|=", "^=", "/=", "%=", "<<=", ">>="}))
        return std::nullopt;
      if (at == first && is(sign, {"/=", "%=", "<<=", ">>="}))
        compound = Operation{{first, *after - 1}, sign, {sign.last + 1, sign.last + 1}};
      at = sign.last + 1;
    }
  }

  /// Reads operands with * / % + - << or >> between them. Returns the token after the last.
  std::optional<Index> read_arithmetic(Index first) {
    Index product = first;  // where the current run of * / % begins
    std::optional<Span> division;
    std::optional<Span> shift;
    for (Index at = first;;) {
      const auto last = end_of_operand(at, true);
      if (!last) return std::nullopt;
      const Span sign = sign_at(*last + 1);
      if (division) found_.operations.push_back({{product, division->first - 1}, *division, {at, *last}});
      division = is(sign, {"/", "%"}) ? std::optional(sign) : std::nullopt;
      at = sign.last + 1;
      if (is(sign, {"*", "/", "%"})) continue;
      product = at;
      if (is(sign, {"+", "-"})) continue;
      if (shift) found_.operations.push_back({{first, shift->first - 1}, *shift, {shift->last + 1, *last}});
      if (!is(sign, {"<<", ">>"})) return sign.first;
      if (is(sign, {">>"}) && code_.other_angle(sign.first))
        return std::nullopt;  // it may close two templates
      shift = sign;
    }
  }

  /// An operand is what binds more tightly than `*`: with its unary operators, casts, calls and subscripts.
  std::optional<Index> end_of_operand(Index at, bool notes_casts) {
    std::vector<Cast> casts;
    for (; is_any_of(code_[at], {"+", "-", "!", "~", "*", "&"}) || is_cast(at); at = code_.next(at)) {
      if (code_[at] == "(") casts.push_back({{at + 1, code_.partner(at) - 1}, {code_.next(at), 0}});
    }
    auto last = end_of_primary(at);
    if (!last) return std::nullopt;
    const Span primary{at, *last};
    last = end_of_postfixes(*last);
    if (!last || code_[*last + 1].kind != Token::Kind::punctuation || code_[*last + 1] == "{")
      return std::nullopt;
    if (!notes_casts) return last;
    for (const Cast& cast : casts) found_.casts.push_back({cast.type, {cast.operand.first, *last}});
    note_cast_by_call(primary);
    return last;
  }

  /// For type(operand) and static_cast<type>(operand).
  void note_cast_by_call(Span callee) {
    if (code_[callee.last + 1] != "(") return;
    const Span operand{callee.last + 2, code_.partner(callee.last + 1) - 1};
    if (code_[callee.first] == "static_cast")
      return found_.casts.push_back({{callee.first + 2, callee.last - 1}, operand});
    const bool may_declare =
        is_any_of(code_[operand.last + 2], {"(", "[", "="}) ||
        (is_any_of(code_[callee.first - 1], {";", "{", "}"}) && code_[operand.last + 2] == ";");
    if (is_known_type(callee) && !may_declare) found_.casts.push_back({callee, operand});
  }

  [[nodiscard]] std::optional<Index> end_of_primary(Index at) const {
    if (code_[at].kind == Token::Kind::number || code_[at].kind == Token::Kind::literal) return at;
    if (code_.reads(at, {"sizeof", "..."})) return code_.partner(at + 2);
    if (code_.reads(at, {"sizeof", "("})) return code_.partner(at + 1);
    if (code_[at] != "(") return end_of_name(at);
    const Index close = code_.partner(at);
    if (close == at || (may_start_operand(close + 1) && may_be_type({at + 1, close - 1})))
      return std::nullopt;
    return close;
  }

  [[nodiscard]] std::optional<Index> end_of_postfixes(Index last) const {
    while (true) {
      if (is_any_of(code_[last + 1], {"(", "["})) {
        last = code_.partner(last + 1);
      } else if (is(sign_at(last + 1), {"++", "--"})) {
        last += 2;
      } else if (is_any_of(code_[last + 1], {".", "->"})) {
        const auto member = end_of_name(code_[last + 2] == "template" ? last + 3 : last + 2);
        if (!member) return std::nullopt;
        last = *member;
      } else {
        return last;
      }
    }
  }

  /// Of a name such as a::b<c>::d.
  [[nodiscard]] std::optional<Index> end_of_name(Index at) const {
    if (code_[at] == "::") ++at;
    while (is_name(code_[at])) {
      const Angle angle = is(sign_at(at + 1), {"<"}) ? angle_at(at + 1) : Angle::comparison;
      if (angle == Angle::unknown) break;
      if (angle == Angle::template_arguments) at = code_.other_angle(at + 1).value_or(at);
      if (code_[at + 1] != "::") return at;
      at += code_[at + 2] == "template" ? 3 : 2;
    }
    return std::nullopt;
  }

  [[nodiscard]] Angle angle_at(Index open) const {
    const auto close = code_.other_angle(open);
    if (!close) return Angle::comparison;
    if (is_named_cast(code_[open - 1])) return Angle::template_arguments;
    bool is_logical = false;  // as in `a < b && c > d`
    bool is_plain = true;     // as a comparison, it would be `a < b > c`
    for (Index at = open + 1; at < *close; at = code_.next(at)) {
      is_logical = is_logical || is(sign_at(at), {"&&", "||", "?"});
      is_plain = is_plain && !is_any_of(code_[at], {",", "&", "|", "^", "=", "?", ":", "and", "or"});
    }
    const Token& after = code_[*close + 1];
    if (after.kind != Token::Kind::punctuation) return is_logical ? Angle::comparison : Angle::unknown;
    // `a < b >> c` closes nothing.
    return is_plain && after != ">" ? Angle::template_arguments : Angle::unknown;
  }

  /// Whether the token is certain to open (type) before an operand.
  [[nodiscard]] bool is_cast(Index open) const {
    const Index close = code_.partner(open);
    if (code_[open] != "(" || close <= open + 1) return false;
    const Token& after = code_[close + 1];
    if (is_name(after) || after.kind == Token::Kind::number || is(sign_at(close + 1), {"~", "!", "sizeof"}))
      return true;
    const bool is_type = is_known_type({open + 1, close - 1}) || is_any_of(code_[close - 1], {"*", "&"});
    return is_type && (may_start_operand(close + 1) || after == "(");
  }

  /// Whether the token could be a unary operator as well as a binary one.
  [[nodiscard]] bool may_start_operand(Index at) const {
    return is(sign_at(at), {"+", "-", "*", "&", "++", "--", "::"});
  }

  [[nodiscard]] bool is_known_type(Span span) const {
    for (Index at = span.first; at <= span.last; ++at) {
      if (code_.reads(at, {"std", "::"})) at += 2;
      const bool is_type = is_number_type(code_[at]) || types_.contains(code_[at].text);
      if (at > span.last || (!is_type && code_[at] != "const")) return false;
    }
    return span.first <= span.last;
  }

  /// False if the span has what only an expression has.
  [[nodiscard]] bool may_be_type(Span span) const {
    for (Index at = span.first; at <= span.last; ++at) {
      if (is_any_of(code_[at], {"decltype", "typeof", "__typeof__", "__typeof", "__attribute__"}))
        return true;
      if (code_[at] == "<" && code_.other_angle(at)) return true;
      if (!code_[at].is_word() && code_[at] != "::") return false;
    }
    return true;
  }

  /// The operator that starts at a token. The lexer makes a token of each of its characters.
  [[nodiscard]] Span sign_at(Index first) const {
    for (const std::string_view sign : {"<<=", ">>=", "<=>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
                                        "++",  "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="}) {
      const Span span{first, first + std::ssize(sign) - 1};
      if (code_[first] == sign.substr(0, 1) && is(span, {sign})) return span;
    }
    return {first, first};
  }

  /// Whether the tokens touch, and together have one of those spellings.
  [[nodiscard]] bool is(Span span, std::initializer_list<std::string_view> spellings) const {
    if (span.first < 0 || span.last >= code_.size()) return false;
    const std::string_view text(code_[span.first].text.begin(), code_[span.last].text.end());
    return std::ranges::find(spellings, text) != spellings.end();
  }

  const Code& code_;
  const Names& types_;
  Expressions found_;
};

}  // namespace

bool is_integer_type(const Token& token) {
  return is_any_of(token, {"char",    "short",    "int",      "long",     "signed",  "unsigned", "uchar",
                           "ushort",  "uint",     "ulong",    "int8_t",   "int16_t", "int32_t",  "int64_t",
                           "uint8_t", "uint16_t", "uint32_t", "uint64_t", "size_t",  "ptrdiff_t"});
}

bool is_number_type(const Token& token) {
  return is_integer_type(token) || token == "float" || token == "double";
}

bool is_name(const Token& token) {
  return token.is_word() &&
         !is_any_of(token,
                    {"and",           "and_eq",    "asm",      "auto",     "bitand",   "bitor",  "case",
                     "co_await",      "co_return", "co_yield", "compl",    "const",    "delete", "do",
                     "else",          "goto",      "mutable",  "new",      "noexcept", "not",    "not_eq",
                     "operator",      "or",        "or_eq",    "requires", "return",   "sizeof", "template",
                     "throw",         "typename",  "volatile", "xor",      "xor_eq",   "__asm",  "__asm__",
                     "__extension__", "__imag__",  "__real__"});
}

Expressions expressions_in(const Code& code, Span body, const Names& types) {
  return ExpressionReader(code, types).read(body);
}

}  // namespace polygpu::source
