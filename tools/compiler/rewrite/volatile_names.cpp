#include "compiler/rewrite/volatile_names.hpp"

#include "compiler/rewrite/call_graph.hpp"
#include "compiler/rewrite/cccl.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// Where a name that is declared at `index` may be used. A member or a global may be used anywhere.
Span scope_from(const Code& code, Index index) {
  const Index first = start_of_clause(code, index);
  if (code[first - 1] == "(") {  // a parameter, or the variable of a loop
    Index end = code.next(first - 1);
    while (end < code.size() && !is_any_of(code[end], {"{", ";"})) end = code.next(end);
    return {index, code.partner(end)};
  }
  if (is_in_function(code, index)) return {index, code.partner(code.enclosing_brace(index))};
  return {0, code.size()};
}

/// CCCL says where its lanes must meet.
bool may_count_on_lockstep(const Code& code, Index index) {
  return author_of(code, index) == Author::program && !is_from_cccl(code.place(index));
}

bool is_part_of_type(const Token& token) {
  return is_any_of(token, {"const", "volatile", "unsigned", "signed", "int", "long", "short", "char", "bool",
                           "float", "double", "void", "__restrict__", "__restrict"});
}

}  // namespace

VolatileNames::VolatileNames(const Code& code) : code_(code) {
  for (Index index = 0; index < code.size(); ++index) {
    if (!is_empty_ && code[index] == "auto") read_deduced(index);
    if (!is_volatile_type(index) || !may_count_on_lockstep(code, index)) continue;
    is_empty_ = false;
    read_declaration(index);
  }
}

bool VolatileNames::is_volatile_type(Index index) const {
  if (code_[index] == "volatile")
    return !is_any_of(code_[index - 1], {"asm", "__asm", "__asm__", ")"}) || code_[index + 1].is_word();
  return code_[index].is_word() && types_.contains(code_[index].text);
}

void VolatileNames::read_declaration(Index type) {
  const Span before{start_of_clause(code_, type), type};
  if (code_[before.first] == "using" && code_[before.first + 2] == "=") {
    types_.insert(code_[before.first + 1].text);
    return;
  }
  const bool is_in_parentheses = code_[before.first - 1] == "(";
  // A function's own volatile number is no other thread's business.
  bool is_shared = code_[type] != "volatile" || !is_in_function(code_, type) ||
                   code_.has(before, "__shared__") || code_.has(before, "static");
  bool is_named = false;
  for (Index at = type + 1; at < code_.size(); at = code_.next(at)) {
    if (code_[at] == "<" && !is_named) at = code_.other_angle(at).value_or(at) + 1;
    if (is_any_of(code_[at], {"*", "&", "[", "__shared__"})) is_shared = true;
    const bool is_grouped = code_[at] == "(" && is_any_of(code_[at + 1], {"*", "&"});
    if (!is_named && is_any_of(code_[at], {";", ",", "=", ")", "(", "[", "{", ":"})) {
      is_named = true;
      const Token& name = code_[(is_grouped ? code_.partner(at) : at) - 1];
      if (name.is_word() && !is_part_of_type(name) && at - 1 != type) {
        if (code_.has(before, "typedef")) {
          types_.insert(name.text);
        } else if (is_shared || is_grouped) {
          variables_.emplace(name.text, scope_from(code_, type));
        }
      }
    }
    const bool ends_cast = code_[at] == ">" && !is_named;
    const bool ends_parameter = code_[at] == "," && is_in_parentheses;
    if (is_any_of(code_[at], {";", ")", "{", "}"}) || ends_cast || ends_parameter) return;
    if (code_[at] == ",") is_named = false;
  }
}

// Only a pointer or a reference keeps the qualifier, but `auto` may be either.
void VolatileNames::read_deduced(Index keyword) {
  Index name = keyword + 1;
  while (is_any_of(code_[name], {"*", "&", "const"})) ++name;
  if (code_[name + 1] != "=") return;
  const bool reads_value = name == keyword + 1 && (code_[name + 2] == "*" || code_[name + 3] == "[");
  Index end = name + 2;
  while (end < code_.size() && code_[end] != ";" && code_.partner(end) >= end) end = code_.next(end);
  if (!reads_value && has_any_in({name + 2, end}) && may_count_on_lockstep(code_, keyword))
    variables_.emplace(code_[name].text, scope_from(code_, keyword));
}

bool VolatileNames::has(Index index) const {
  if (is_empty_ || !code_[index].is_word()) return false;
  const auto [first, end] = variables_.equal_range(code_[index].text);
  const bool is_named = is_volatile_type(index) || std::any_of(first, end, [&](const auto& variable) {
                          return variable.second.contains(index);
                        });
  return is_named && may_count_on_lockstep(code_, index);
}

bool VolatileNames::has_any_in(Span span) const {
  for (Index index = span.first; index <= span.last; ++index) {
    if (has(index)) return true;
  }
  return false;
}

}  // namespace polygpu::rewrite
