#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "compiler/source/code.hpp"

namespace polygpu::source {

/// Changes to single tokens of a Code, which it borrows. What stands between the tokens is kept, and so every
/// line keeps its number.
class Edits {
 public:
  explicit Edits(const Code& code)
      : code_(code), changes_(static_cast<std::size_t>(code.size()), unchanged) {}

  void insert_before(Index index, const std::string& text) { at(index).before += text; }
  /// Also before what has been inserted there.
  void insert_foremost(Index index, const std::string& text) { at(index).before.insert(0, text); }
  void insert_after(Index index, const std::string& text) { at(index).after.insert(0, text); }
  /// After that token and all that is inserted round it, but before any #pragma for the next one.
  void insert_between(Index index, const std::string& text) { at(index).after += text; }
  void replace(Index index, std::string text) { at(index).text = std::move(text); }
  /// Leaves blanks, so that later tokens keep their columns.
  void erase(Span span) {
    for (Index index = span.first; index <= span.last; ++index) {
      std::string blanks(code_[index].text);
      std::ranges::replace_if(blanks, [](char c) { return c != '\n'; }, ' ');
      replace(index, std::move(blanks));
    }
  }

  /// Takes the lines and the directives between the tokens away too, so a line marker must make up for them.
  void remove(Span span) {
    for (Index index = span.first; index <= span.last; ++index) {
      replace(index, "");
      at(index).keeps_gap_before = index == span.first;
    }
  }

  [[nodiscard]] bool is_erased(Index index) const {
    const std::size_t number = changes_.at(static_cast<std::size_t>(index));
    return number != unchanged && made_[number].text.find_first_not_of(" \n") == std::string::npos;
  }

  [[nodiscard]] bool has_insertion_after(Index index) const {
    const std::size_t number = changes_.at(static_cast<std::size_t>(index));
    return number != unchanged && !made_[number].after.empty();
  }

  [[nodiscard]] std::string apply() const {
    std::string result;
    const char* copied = code_.text().data();
    for (Index index = 0; index < code_.size(); ++index) {
      const std::size_t number = changes_[static_cast<std::size_t>(index)];
      if (number == unchanged) continue;
      const Change& change = made_[number];
      if (change.keeps_gap_before) result.append(copied, code_[index].text.begin());
      result.append(change.before).append(change.text).append(change.after);
      copied = code_[index].text.end();
    }
    return result.append(copied, code_.text().end());
  }

 private:
  struct Change {
    std::string before, text, after;
    bool keeps_gap_before = true;
  };
  static constexpr std::size_t unchanged = SIZE_MAX;

  Change& at(Index index) {
    std::size_t& number = changes_.at(static_cast<std::size_t>(index));
    if (number == unchanged) {
      number = made_.size();
      made_.push_back({{}, std::string(code_[index].text), {}});
    }
    return made_[number];
  }

  const Code& code_;
  std::vector<std::size_t> changes_;  ///< For each token, its place in made_.
  std::vector<Change> made_;
};

}  // namespace polygpu::source
