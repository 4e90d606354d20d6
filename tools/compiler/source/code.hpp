// A text's tokens, with its brackets paired and its directives set aside.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/source/lexer.hpp"

namespace polygpu::source {

/// A token's number. Those before 0 and past the end are empty tokens, so that looking around needs no check.
using Index = std::ptrdiff_t;

/// From `first` to `last`, both included.
struct Span {
  Index first;
  Index last;

  [[nodiscard]] bool contains(Index index) const noexcept { return first <= index && index <= last; }
};

/// A file, with its quotes, and a line of it.
using SourceLine = std::pair<std::string_view, std::size_t>;

/// Where a token came from, by the preprocessor's line markers.
struct Place {
  std::string_view file;  ///< With its quotes.
  std::size_t line = 0;
  bool is_system_header = false;

  [[nodiscard]] SourceLine source_line() const noexcept { return {file, line}; }
  /// The line marker, on a line of its own, that tells the compiler that what follows comes from here.
  [[nodiscard]] std::string marker() const;
};

inline bool is_any_of(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::find(spellings, token.text) != spellings.end();
}

inline bool has_any_of(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// Owns the tokens, which are views of the caller's text. It never changes once it is made.
class Code {
 public:
  /// The text must outlive it.
  explicit Code(std::string_view text);
  /// For the tokens of one directive.
  Code(std::string_view text, std::vector<Token> tokens);

  [[nodiscard]] std::string_view text() const noexcept { return text_; }
  [[nodiscard]] Index size() const noexcept { return std::ssize(tokens_); }
  [[nodiscard]] const Token& operator[](Index index) const noexcept;
  [[nodiscard]] Place place(Index index) const;
  /// Each with its `#`.
  [[nodiscard]] const std::vector<std::vector<Token>>& directives() const noexcept { return directives_; }

  /// The other bracket of a (), [] or {}; for any other token, or one that has none, the token itself.
  [[nodiscard]] Index partner(Index index) const noexcept;
  /// The next token at the same level of brackets, and the previous one.
  [[nodiscard]] Index next(Index index) const noexcept { return std::max(index, partner(index)) + 1; }
  [[nodiscard]] Index previous(Index index) const noexcept { return std::min(index - 1, partner(index - 1)); }
  /// The innermost `{` around a token, or -1.
  [[nodiscard]] Index enclosing_brace(Index index) const noexcept;
  /// The other end of template arguments, given their `<` or their `>`.
  [[nodiscard]] std::optional<Index> other_angle(Index index) const noexcept;

  /// Whether no blank parts the token from the next, as in the two halves of `&&`.
  [[nodiscard]] bool touches_next(Index index) const noexcept;
  /// Whether the tokens from `first` on are spelled so.
  [[nodiscard]] bool reads(Index first, std::initializer_list<std::string_view> spellings) const noexcept;
  [[nodiscard]] bool has(Span span, std::string_view spelling) const noexcept;
  /// The span's text, on one line and without comments.
  [[nodiscard]] std::string spelling(Span span) const;

 private:
  struct LineMarker {
    std::size_t next_line;  ///< Of the text.
    Place place;
  };

  enum class Blanks : std::uint8_t { ignored, mean_comparison };

  void pair_brackets();
  [[nodiscard]] bool is_less_than(Index index, Blanks blanks) const noexcept;
  [[nodiscard]] std::optional<Index> balancing_angle(Index index, Blanks blanks) const noexcept;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<Index> partners_;  ///< By token, what partner() returns.
  std::vector<Index> braces_;    ///< By token, what enclosing_brace() returns.
  std::vector<std::vector<Token>> directives_;
  std::vector<LineMarker> markers_;
};

}  // namespace polygpu::source
