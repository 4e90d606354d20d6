#include "compiler/ptx/reader.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <iterator>

namespace polygpu::ptx {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         letter == '$';
}

/// A word keeps its dots, as in ld.shared::cta.u32, %tid.x and 1.5e-3.
std::size_t length_of_word(std::string_view text) {
  const bool is_decimal = is_digit(text[0]) && (text.size() < 2 || !is_letter(text[1]) || text[1] == 'e');
  std::size_t length = 1;
  while (length < text.size()) {
    const char letter = text[length];
    const bool is_sign_of_exponent = is_decimal && (letter == '-' || letter == '+') &&
                                     (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (text.substr(length, 2) == "::") {
      length += 2;
    } else if (is_letter(letter) || is_digit(letter) || letter == '.' || is_sign_of_exponent) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

/// Words and signs, without the comments.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  const auto skip_past = [&](std::string_view end) {
    const std::size_t found = text.find(end, 2);
    text.remove_prefix(found == std::string_view::npos ? text.size() : found + end.size());
  };
  while (!text.empty()) {
    const char first = text[0];
    if (text.starts_with("//")) {
      skip_past("\n");
    } else if (text.starts_with("/*")) {
      skip_past("*/");
    } else if (first == ' ' || first == '\t' || first == '\n' || first == '\r' || text.starts_with("%%")) {
      text.remove_prefix(1);  // %% is the C++ side's escape for %
    } else {
      std::size_t length = text.starts_with("<<") || text.starts_with(">>") ? 2 : 1;
      if (is_letter(first) || is_digit(first) || first == '.' || first == '%') length = length_of_word(text);
      tokens.push_back(text.substr(0, length));
      text.remove_prefix(length);
    }
  }
  return tokens;
}

/// 0 for what is no binary operator.
int precedence_of(std::string_view token) {
  if (is_among(token, {"*", "/"})) return 6;
  if (is_among(token, {"+", "-"})) return 5;
  if (is_among(token, {"<<", ">>"})) return 4;
  return token == "&" ? 3 : token == "^" ? 2 : token == "|" ? 1 : 0;
}

constexpr int deepest_nesting = 100;

/// Owns the tokens of one text, which are views of it, and takes them from the front.
class Reader {
 public:
  explicit Reader(std::string_view text) : tokens_(tokens_of(text)) {}

  std::vector<Statement> run() {
    while (!peek().empty()) {
      if (take_if("{")) {
        statements_.emplace_back(Brace::open);
      } else if (take_if("}")) {
        statements_.emplace_back(Brace::close);
      } else if (peek(1) == ":") {
        statements_.emplace_back(Label{take_name()});
        take();
      } else if (peek().starts_with('.')) {
        read_directive();
      } else if (!take_if(";")) {
        read_instruction();
      }
    }
    return std::move(statements_);
  }

 private:
  /// Empty at the end.
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }
  std::string take() { return std::string(tokens_.at(next_++)); }
  bool take_if(std::string_view token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }
  [[noreturn]] void refuse_for_lack_of(const std::string& expected) const {
    throw Refusal("expected " + expected +
                  (peek().empty() ? " at the end" : " before '" + std::string(peek()) + "'"));
  }
  void expect(const std::string& token) {
    if (!take_if(token)) refuse_for_lack_of("'" + token + "'");
  }
  std::string take_name() {
    if (!is_name(peek())) refuse_for_lack_of("a name");
    return take();
  }
  /// There may be blanks between them.
  std::string take_modifiers() {
    std::string modifiers;
    while (peek().starts_with('.')) modifiers += take();
    return modifiers;
  }

  void read_directive() {
    const std::string words = take_modifiers() + '.';
    if (words == ".pragma.") {
      while (!peek().empty() && take() != ";") {
      }
      return;
    }
    if (!words.starts_with(".reg."))
      throw Refusal("the directive '" + words.substr(0, words.find('.', 1)) + "' is not supported");
    const auto has = [&](std::string_view word) { return words.find(word) != std::string::npos; };
    if (has(".b128.")) throw Refusal("registers of 128 bits are not supported");
    do {
      Declaration declaration{take_name(), std::nullopt,
                              has(".v4.")   ? 4U
                              : has(".v2.") ? 2U
                                            : 1U,
                              has(".pred.")};
      if (take_if("<")) {
        declaration.count = integer_of(peek());
        if (!declaration.count) refuse_for_lack_of("a number");
        take();
        expect(">");
      }
      statements_.emplace_back(declaration);
    } while (take_if(","));
    expect(";");
  }

  void read_instruction() {
    Instruction instruction;
    if (take_if("@")) {
      Expression& guard = instruction.guard.emplace();
      if (take_if("!")) guard.emplace_back("!");
      guard.push_back(take_name());
    }
    instruction.name = take_name();
    instruction.name += take_modifiers();
    if (!peek().empty() && peek() != ";") {
      do instruction.operands.push_back(read_operand());
      while (take_if(","));
    }
    expect(";");
    statements_.emplace_back(std::move(instruction));
  }

  Operand read_operand() {
    if (take_if("{")) return {Operand::Kind::vector, read_list("}")};
    if (take_if("[")) return {Operand::Kind::address, read_list("]")};
    if (!is_name(peek()) || peek(1) != "|") return {Operand::Kind::scalar, {read_expression()}};
    const std::string first = take();
    take();
    return {Operand::Kind::pair, {{first}, {take_name()}}};
  }

  std::vector<Expression> read_list(const std::string& end) {
    std::vector<Expression> list;
    do {
      // A tensor's address has its coordinates in braces. The instruction is refused later, by its name.
      const bool is_nested = end == "]" && take_if("{");
      list.push_back(is_nested ? read_list("}").front() : read_expression());
    } while (take_if(","));
    expect(end);
    return list;
  }

  /// The operators and their precedence are C's. Each operation gets parentheses, lest a compiler ask for
  /// them.
  Expression read_expression(int least_precedence = 1) {
    Expression expression = read_unary();
    while (precedence_of(peek()) >= least_precedence) {
      const int precedence = precedence_of(peek());
      expression.insert(expression.begin(), "(");
      expression.push_back(take());
      std::ranges::move(read_expression(precedence + 1), std::back_inserter(expression));
      expression.emplace_back(")");
    }
    return expression;
  }

  Expression read_unary() {
    Expression expression;
    while (is_among(peek(), {"-", "+", "~", "!"})) expression.push_back(take());
    if (!take_if("(")) {
      if (peek().empty() || !(is_name(peek()) || is_digit(peek()[0]))) refuse_for_lack_of("an operand");
      expression.push_back(take());
      return expression;
    }
    if (++depth_ > deepest_nesting) throw Refusal("an expression is nested too deeply");
    std::ranges::move(read_expression(), std::back_inserter(expression));
    --depth_;
    expect(")");
    return expression;
  }

  std::vector<std::string_view> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;  ///< Of parentheses.
  std::vector<Statement> statements_;
};

}  // namespace

bool starts_like_ptx(std::string_view text) {
  // Without these it may be the name that a declaration gives a symbol, such as "llvm.amdgcn.s.barrier".
  if (text.find_first_of(";{}") == std::string_view::npos) return false;
  const std::vector<std::string_view> tokens = tokens_of(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    const std::string_view next = at + 1 < tokens.size() ? tokens[at + 1] : "";
    if (is_among(token, {"{", "}", ":"}) || next == ":") continue;
    const std::string_view first_word = token.substr(0, token.find('.', 1));
    if (is_among(first_word, {"@", ".reg", ".pragma", ".shared", "bra", "exit", "trap", "brkpt", "pmevent"}))
      return true;
    // No other assembly has a dot within an instruction's name, or a type after it.
    const bool has_type_next = is_among(next.substr(0, 2), {".b", ".f", ".s", ".u"}) && is_digit(next.back());
    return is_letter(token[0]) && (first_word.size() + 1 < token.size() || has_type_next);
  }
  return std::ranges::count(tokens, "{") + std::ranges::count(tokens, "}") > 0;
}

bool is_blank(std::string_view text) { return tokens_of(text).empty(); }

std::vector<Statement> read_statements(std::string_view text) { return Reader(text).run(); }

bool is_name(std::string_view word) {
  return !word.empty() && (is_letter(word[0]) || (word[0] == '%' && word.size() > 1));
}

std::optional<std::uint64_t> integer_of(std::string_view word) {
  if (word.ends_with('U')) word.remove_suffix(1);
  int base = word.starts_with('0') ? 8 : 10;
  if (is_among(word.substr(0, 2), {"0x", "0X", "0b", "0B"})) {
    base = word[1] == 'x' || word[1] == 'X' ? 16 : 2;
    word.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
  return error == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

}  // namespace polygpu::ptx
