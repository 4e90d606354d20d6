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

}  // namespace polygpu::source
