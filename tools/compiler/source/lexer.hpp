// Cuts C++ text into tokens. It takes any bytes, and never fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace polygpu::source {

struct Token {
  enum class Kind : std::uint8_t { word, number, literal, punctuation };

  Kind kind = Kind::punctuation;
  /// A view of the text. Punctuation is one character, but for `::`, `->` and `...`.
  std::string_view text;
  std::size_t line = 0;  ///< Counted from 1.
  bool is_in_directive = false;
  bool starts_directive = false;

  [[nodiscard]] bool is_word() const noexcept { return kind == Kind::word; }
  friend bool operator==(const Token& token, std::string_view spelling) noexcept {
    return token.text == spelling;
  }
};

/// Leaves out comments. A literal that is not closed ends with its line.
std::vector<Token> tokenize(std::string_view text);

}  // namespace polygpu::source
