#include "compiler/source/lexer.hpp"

#include <algorithm>
#include <string>

namespace polygpu::source {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t max_raw_delimiter = 16;  // in characters, by the C++ standard
constexpr unsigned char first_non_ascii = 0x80;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= first_non_ascii;
}

/// One pass over a text that it borrows. Each take function moves past what it names.
class Lexer {
 public:
  explicit Lexer(std::string_view text)
      : text_(text), position_(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    while (skip_blanks()) {
      const std::size_t start = position_;
      const bool starts_directive = is_at_line_start_ && peek() == '#';
      is_in_directive_ = is_in_directive_ || starts_directive;
      is_at_line_start_ = false;
      const Token::Kind kind = take_token();
      tokens.push_back(
          {kind, text_.substr(start, position_ - start), line_at(start), is_in_directive_, starts_directive});
    }
    return tokens;
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  [[nodiscard]] bool is_done() const { return position_ >= text_.size(); }
  /// g++'s preprocessor writes a letter that is not ASCII as \U and its number.
  [[nodiscard]] bool is_at_word_part() const {
    return is_word_part(peek()) || (peek() == '\\' && (peek(1) == 'U' || peek(1) == 'u'));
  }

  bool take(std::string_view expected) {
    if (peek() != expected.front() || !text_.substr(position_).starts_with(expected)) return false;
    position_ += expected.size();
    return true;
  }
  bool take_line_splice() { return take("\\\n") || take("\\\r\n"); }
  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, position_);
    position_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  std::size_t line_at(std::size_t offset) {
    line_ += static_cast<std::size_t>(std::ranges::count(text_.substr(counted_, offset - counted_), '\n'));
    counted_ = offset;
    return line_;
  }

  /// False at the end of the text.
  bool skip_blanks() {
    while (!is_done()) {
      if (take("\n")) {
        is_at_line_start_ = true;
        is_in_directive_ = false;
      } else if (take("/*")) {
        skip_past("*/");
      } else if (take("//")) {
        while (!is_done() && peek() != '\n') {
          if (!take_line_splice()) ++position_;
        }
      } else if (static_cast<unsigned char>(peek()) <= ' ') {
        ++position_;
      } else if (!take_line_splice()) {
        return true;
      }
    }
    return false;
  }

  Token::Kind take_token() {
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return take_number();
    if (peek() == '"' || peek() == '\'') return take_quoted();
    if (is_at_word_part()) return take_word();
    if (!take("::") && !take("->") && !take("...")) ++position_;
    return Token::Kind::punctuation;
  }

  Token::Kind take_number() {
    for (++position_;; ++position_) {
      const bool follows_exponent =
          std::string_view("eEpP").find(text_[position_ - 1]) != std::string_view::npos;
      const bool goes_on = is_word_part(peek()) || peek() == '.' ||
                           (peek() == '\'' && is_word_part(peek(1))) ||
                           (follows_exponent && (peek() == '+' || peek() == '-'));
      if (!goes_on) return Token::Kind::number;
    }
  }

  Token::Kind take_quoted() {
    const std::string_view quote = text_.substr(position_, 1);
    ++position_;
    while (!is_done() && peek() != '\n' && !take(quote)) {
      if (take_line_splice()) continue;
      const std::size_t length = peek() == '\\' ? 2 : 1;  // an escape takes the next character along
      position_ = std::min(position_ + length, text_.size());
    }
    return Token::Kind::literal;
  }

  Token::Kind take_word() {
    const std::size_t start = position_;
    while (is_at_word_part()) ++position_;
    const std::string_view word = text_.substr(start, position_ - start);
    if (peek() != '"' || (word != "R" && word != "LR" && word != "uR" && word != "UR" && word != "u8R"))
      return Token::Kind::word;
    // A raw string: R"delimiter( ... )delimiter"
    const std::string_view opening = text_.substr(position_ + 1, max_raw_delimiter + 1);
    const std::size_t length = opening.find('(');
    if (length == std::string_view::npos) return Token::Kind::word;
    position_ += length + 2;
    skip_past(')' + std::string(opening.substr(0, length)) + '"');
    return Token::Kind::literal;
  }

  std::string_view text_;
  std::size_t position_;
  std::size_t counted_ = 0;  ///< The offset up to which line_ has counted the lines.
  std::size_t line_ = 1;
  bool is_at_line_start_ = true;
  bool is_in_directive_ = false;
};

}  // namespace

std::vector<Token> tokenize(std::string_view text) { return Lexer(text).run(); }

}  // namespace polygpu::source
