#include "compiler/source/scopes.hpp"

namespace polygpu::source {

std::string scope_of(const Code& code, Index index) {
  std::string path;
  for (Index brace = code.enclosing_brace(index); brace >= 0; brace = code.enclosing_brace(brace)) {
    if (code[brace - 2] == "extern") continue;
    Index first = brace;
    while (code[first - 1] == "::" || (code[first - 1].is_word() && code[first - 1] != "namespace")) --first;
    const bool is_namespace = code[first - 1] == "namespace";
    if (is_namespace && first == brace) continue;  // The names of an anonymous one are seen outside it.
    path.insert(0, (is_namespace ? code.spelling({first, brace - 1}) : std::to_string(brace)) + "::");
  }
  return path;
}

Span qualified_name(const Code& code, Index last) {
  Index first = last;
  while (code[first - 1] == "::" && code[first - 2].is_word()) first -= 2;
  return {first, last};
}

Index start_of_clause(const Code& code, Index index) {
  while (index > 0 && !is_any_of(code[index - 1], {";", "{", "}", "(", "["})) index = code.previous(index);
  return index;
}

bool is_in_function(const Code& code, Index index) {
  const Index brace = code.enclosing_brace(index);
  if (brace < 0) return false;
  const Span head{start_of_clause(code, brace), brace};
  return code[brace - 1] == ")" ||
         std::ranges::none_of(std::initializer_list{"struct", "class", "union", "namespace", "extern"},
                              [&](const char* word) { return code.has(head, word); });
}

}  // namespace polygpu::source
