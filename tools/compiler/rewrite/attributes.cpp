#include "compiler/rewrite/attributes.hpp"

#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// A specifier such as __attribute__((cold)).
bool is_specifier_with_arguments(const Code& code, Index index) {
  return is_any_of(code[index], {"__attribute__", "__launch_bounds__", "alignas"}) && code[index + 1] == "(";
}

/// The first of the specifiers that stand before `index` with no `[[...]]` in between.
Index start_of_specifiers(const Code& code, Index index) {
  while (true) {
    if (code[index - 1].is_word() || code[index - 1] == "::") {
      --index;
    } else if (is_specifier_with_arguments(code, code.previous(index) - 1)) {
      index = code.previous(index) - 1;
    } else {
      return index;
    }
  }
}

/// Returns the token that ends the specifiers. An attribute after a class key is the class's own.
Index move_attributes_to(const Code& code, Index first, Edits& edits) {
  std::string moved;
  Index at = first;
  while (!is_any_of(code[at], {"struct", "class", "union", "enum", "operator"})) {
    if (const auto last = end_of_attribute(code, at)) {
      if (at != first && !edits.is_erased(at)) {
        moved += code.spelling({at, *last}) + ' ';
        edits.erase({at, *last});
      }
      at = *last + 1;
    } else if (is_specifier_with_arguments(code, at)) {
      at = code.next(at + 1);
    } else if (code[at].is_word() || code[at] == "::") {
      ++at;
    } else if (const auto angle = code[at] == "<" ? code.other_angle(at) : std::nullopt) {
      at = *angle + 1;
    } else {
      break;
    }
  }
  if (!moved.empty()) edits.insert_foremost(first, moved);
  return at;
}

}  // namespace

std::optional<Index> end_of_attribute(const Code& code, Index index) {
  if (code.reads(index, {"alignas", "("})) return code.next(index + 1) - 1;
  if (code.reads(index, {"[", "["})) return code.next(index) - 1;
  return std::nullopt;
}

void move_attributes_forward(const Code& code, Edits& edits) {
  for (Index index = 0; index < code.size(); ++index) {
    if (!is_qualifier(code[index])) continue;
    index = std::max(index, move_attributes_to(code, start_of_specifiers(code, index), edits));
  }
}

}  // namespace polygpu::rewrite
