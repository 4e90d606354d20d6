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
  if (code[brace - 1] == ")") return true;
  for (Index at = start_of_clause(code, brace); at < brace; at = code.next(at)) {
    if (code[at] == "<") at = code.other_angle(at).value_or(at);
    if (is_any_of(code[at], {"struct", "class", "union", "namespace"}) ||
        code.reads(at, {"extern", "\"C\"", "{"}) || code.reads(at, {"extern", "\"C++\"", "{"}))
      return false;
  }
  return true;
}

}  // namespace polygpu::source
