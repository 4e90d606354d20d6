#include "compiler/source/code.hpp"

#include <charconv>
#include <iterator>

namespace polygpu::source {
namespace {

// Template arguments are never this long, and damaged text must not take quadratic time.
constexpr Index max_angle_span = 2000;

std::size_t token_slot(Index index) { return static_cast<std::size_t>(index); }

/// The bracket that `token` closes, or nothing.
std::string_view opener_of(const Token& token) {
  if (token == ")") return "(";
  if (token == "]") return "[";
  if (token == "}") return "{";
  return "";
}

}  // namespace

// A line marker reads: # LINE "FILE" FLAGS. The flag 3 stands for a system header.
std::string Place::marker() const {
  return "\n# " + std::to_string(line) + ' ' + std::string(file) + (is_system_header ? " 3\n" : "\n");
}

Code::Code(std::string_view text) : text_(text) {
  for (const Token& token : tokenize(text)) {
    if (token.starts_directive) directives_.emplace_back();
    if (token.is_in_directive) {
      directives_.back().push_back(token);
    } else {
      tokens_.push_back(token);
    }
  }
  for (const auto& directive : directives_) {
    if (directive.size() < 3 || directive[1].kind != Token::Kind::number) continue;
    const bool is_system_header =
        std::any_of(directive.begin() + 3, directive.end(), [](const Token& flag) { return flag == "3"; });
    Place place{.file = directive[2].text, .is_system_header = is_system_header};
    std::from_chars(directive[1].text.begin(), directive[1].text.end(), place.line);
    markers_.push_back({directive[0].line + 1, place});
  }
  pair_brackets();
}

Code::Code(std::string_view text, std::vector<Token> tokens) : text_(text), tokens_(std::move(tokens)) {
  pair_brackets();
}

void Code::pair_brackets() {
  std::vector<Index> open;
  Index brace = -1;
  for (Index index = 0; index < size(); ++index) {
    const Token& token = (*this)[index];
    partners_.push_back(index);
    braces_.push_back(brace);
    if (token.kind != Token::Kind::punctuation) continue;
    if (is_any_of(token, {"(", "[", "{"})) open.push_back(index);
    if (token == "{") brace = index;

    // Branches of the preprocessor may leave a parenthesis open, which a brace then closes with it.
    while (token == "}" && !open.empty() && (*this)[open.back()] != "{") open.pop_back();
    if (open.empty() || (*this)[open.back()] != opener_of(token)) continue;
    std::swap(partners_[token_slot(open.back())], partners_.back());
    if (token == "}") brace = braces_[token_slot(open.back())];
    open.pop_back();
  }
}

const Token& Code::operator[](Index index) const noexcept {
  static constexpr Token none;
  return index >= 0 && index < size() ? tokens_[token_slot(index)] : none;
}

Place Code::place(Index index) const {
  const std::size_t line = (*this)[index].line;
  const auto after = std::ranges::upper_bound(markers_, line, {}, &LineMarker::next_line);
  if (after == markers_.begin()) return {"\"\"", line};
  Place place = std::prev(after)->place;
  place.line += line - std::prev(after)->next_line;
  return place;
}

Index Code::partner(Index index) const noexcept {
  return index >= 0 && index < size() ? partners_[token_slot(index)] : index;
}

Index Code::enclosing_brace(Index index) const noexcept {
  return index >= 0 && index < size() ? braces_[token_slot(index)] : -1;
}

// Only the types could tell that the second < of `enable_if_t<N < 4>` compares. Its blanks are the next best.
std::optional<Index> Code::other_angle(Index index) const noexcept {
  const std::optional<Index> found = balancing_angle(index, Blanks::ignored);
  return found ? found : balancing_angle(index, Blanks::mean_comparison);
}

bool Code::touches_next(Index index) const noexcept {
  return index >= 0 && index + 1 < size() && (*this)[index].text.end() == (*this)[index + 1].text.begin();
}

bool Code::is_less_than(Index index, Blanks blanks) const noexcept {
  const Token& before = (*this)[index - 1];
  if (before.kind == Token::Kind::number || (before == ")" && (*this)[index - 3] != "operator")) return true;
  return blanks == Blanks::mean_comparison && before != "template" && !touches_next(index - 1) &&
         !touches_next(index);
}

std::optional<Index> Code::balancing_angle(Index index, Blanks blanks) const noexcept {
  const bool is_forward = (*this)[index] == "<";
  int depth = 0;
  for (Index here = index; here >= 0 && here < size() && std::abs(here - index) < max_angle_span;
       here = is_forward ? next(here) : previous(here)) {
    const Token& token = (*this)[here];
    const bool closes_outer = is_forward && partner(here) < here;
    const bool opens_outer = !is_forward && here < index && partner(here) > index;
    if (token == ";" || closes_outer || opens_outer) break;
    // Neither a shift to the left nor a comparison with = is a bracket.
    const bool is_shift = (reads(here, {"<", "<"}) && touches_next(here)) ||
                          (reads(here - 1, {"<", "<"}) && touches_next(here - 1));
    if (is_shift || (here != index && (*this)[here + 1] == "=" && touches_next(here))) continue;
    if (token == "<" && !is_less_than(here, blanks)) ++depth;
    if (token == ">") --depth;
    if (depth == 0) return here != index ? std::optional(here) : std::nullopt;
  }
  return std::nullopt;
}

bool Code::reads(Index first, std::initializer_list<std::string_view> spellings) const noexcept {
  Index index = first;
  for (const std::string_view spelling : spellings) {
    if ((*this)[index] != spelling) return false;
    ++index;
  }
  return true;
}

bool Code::has(Span span, std::string_view spelling) const noexcept {
  for (Index index = span.first; index <= span.last; ++index) {
    if ((*this)[index] == spelling) return true;
  }
  return false;
}

std::string Code::spelling(Span span) const {
  std::string joined;
  for (Index index = span.first; index <= span.last; ++index) {
    if (index != span.first && (*this)[index - 1].text.end() != (*this)[index].text.begin()) joined += ' ';
    joined += (*this)[index].text;
  }
  return joined;
}

}  // namespace polygpu::source
