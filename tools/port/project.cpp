#include "project.hpp"

#include <cctype>

#include "compiler/source/outline.hpp"
#include "compiler/source/scopes.hpp"
#include "gaps.hpp"

namespace port {
namespace {

using namespace polygpu::source;

bool is_in_enum(const Code& code, Index index) {
  const Index brace = code.enclosing_brace(index);
  return brace >= 0 && code.has({start_of_clause(code, brace), brace}, "enum");
}

/// Whether the word at `index` looks like the name in a declaration, or like a member.
bool is_declared_at(const Code& code, Index index) {
  const Token& before = code[index - 1];
  const bool follows_type =
      before.is_word() && !is_qualifier(before) &&
      !is_any_of(before, {"return", "else", "case", "do", "new", "const", "static", "extern", "inline",
                          "typedef", "struct", "enum", "using", "typename", "volatile", "throw"});
  const bool follows_pointer = is_any_of(before, {"*", "&", ">"}) &&
                               is_any_of(code[index + 1], {"=", ";", ",", ")", "[", "("}) &&
                               (code[index - 2].is_word() || code[index - 2] == "*");
  const bool is_new_type =
      is_any_of(before, {"struct", "enum", "using"}) && is_any_of(code[index + 1], {"{", ":", "=", ";", "*"});
  const bool is_enumerator = is_any_of(before, {"{", ","}) && is_in_enum(code, index);
  return follows_type || follows_pointer || is_new_type || is_enumerator || is_any_of(before, {".", "->"}) ||
         (before == "}" && code[index + 1] == ";");
}

/// The code outside directives, and the body of each macro.
std::vector<Code> parts_of(std::string_view text) {
  std::vector<Code> parts{Code(text)};
  for (const auto& directive : std::vector(parts.front().directives())) {
    if (directive.size() > 3 && directive[1] == "define")
      parts.emplace_back(text, std::vector(directive.begin() + 3, directive.end()));
  }
  return parts;
}

void add_macros(std::string_view text, Words& macros) {
  const Code code(text);
  for (const auto& directive : code.directives()) {
    if (directive.size() > 2 && directive[1] == "define") macros.emplace(directive[2].text);
  }
}

void add_build_words(std::string_view text, Words& words) {
  const auto is_in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  for (auto first = text.begin(); first != text.end();) {
    const auto last = std::find_if_not(first, text.end(), is_in_word);
    words.emplace(first, last);
    if (*first == 'D') words.emplace(first + 1, last);  // as in -DNAME
    first = std::find_if(last, text.end(), is_in_word);
  }
}

std::vector<std::string> ways_to_include(const std::string& path) {
  std::vector<std::string> ways{path};
  for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1))
    ways.push_back(path.substr(slash + 1));
  return ways;
}

}  // namespace

Project::Project(const CodeBase& base) {
  for (const auto& file : base.build_files) add_build_words(file.text, build_words);
  for (std::size_t file = 0; file < base.files.size(); ++file) {
    for (const std::string& way : ways_to_include(base.files[file].path)) headers[way].push_back(file);
    add_macros(base.files[file].text, macros);
  }
  own_names = macros;
  for (const auto& file : base.files) {
    for (const Code& part : parts_of(file.text)) {
      for (Index index = 0; index < part.size(); ++index) {
        const Token& token = part[index];
        if (!token.is_word()) continue;
        if (macros.contains(token.text)) used_macros.emplace(token.text);
        if (is_declared_at(part, index) && gap_of_word(token.text)) own_names.emplace(token.text);
      }
    }
  }
}

std::optional<std::string> included_by(const Code& directive) {
  if (directive[1] != "include" || directive.size() < 3 || directive[2].is_word()) return std::nullopt;
  const std::string spelled = directive.spelling({2, directive.size() - 1});
  return spelled.size() > 2 ? std::optional(spelled.substr(1, spelled.size() - 2)) : std::nullopt;
}

}  // namespace port
