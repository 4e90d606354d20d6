#include "compiler/source/parameters.hpp"

namespace polygpu::source {
namespace {

bool is_type_keyword(const Token& token) {
  return is_any_of(token, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float",
                           "double", "auto", "__int128", "_Complex", "decltype", "typeof", "__typeof__"});
}

/// Keywords that are neither a type nor a name.
bool is_type_modifier(const Token& token) {
  return is_any_of(token, {"const", "volatile", "register", "__restrict__", "__restrict", "__attribute__",
                           "struct", "class", "union", "enum", "typename", "template"});
}

/// The first word is a type, or part of one. A word after that is the name.
Parameter read_parameter(const Code& code, Span declaration, Span whole, bool is_of_template) {
  Parameter parameter{.declaration = declaration, .whole = whole, .name = std::nullopt};
  bool has_type = false;
  for (Index at = declaration.first; at <= declaration.last; at = code.next(at)) {
    if (code[at] == "(" && has_type && is_any_of(code[at + 1], {"*", "&"})) ++at;  // as in void (*name)(int)
    if (code[at] == "<") at = code.other_angle(at).value_or(at);
    const Token& token = code[at];
    if (token == "...") parameter.is_pack = true;
    if (token == "&") parameter.is_reference = true;
    if (is_type_keyword(token) || (is_of_template && is_any_of(token, {"class", "typename"}))) {
      has_type = true;
    } else if (token.is_word() && !is_type_modifier(token)) {
      const bool is_in_longer_name = code[at - 1] == "::" || is_any_of(code[at + 1], {"::", "<"});
      if (has_type && !is_in_longer_name) parameter.name = at;
      has_type = true;
    }
  }
  return parameter;
}

}  // namespace

std::vector<Parameter> parameters_in(const Code& code, Span list) {
  std::vector<Parameter> parameters;
  if (code.reads(list.first, {"(", "void", ")"})) return parameters;
  Index first = list.first + 1;
  std::optional<Index> equals;
  for (Index at = first; at <= list.last; at = code.next(at)) {
    if (code[at] == "<") at = code.other_angle(at).value_or(at);
    if (code[at] == "=" && !equals) equals = at;
    if ((code[at] != "," && at != list.last) || at == first) continue;
    parameters.push_back(
        read_parameter(code, {first, equals.value_or(at) - 1}, {first, at - 1}, code[list.first] == "<"));
    first = at + 1;
    equals.reset();
  }
  return parameters;
}

std::string parameter_types(const Code& code, Span list) {
  std::string types;
  for (const Parameter& parameter : parameters_in(code, list)) {
    for (Index index = parameter.declaration.first; index <= parameter.declaration.last; ++index) {
      if (index != parameter.name && !is_any_of(code[index], {"__restrict__", "__restrict"}))
        types += ' ' + std::string(code[index].text);
    }
    types += ',';
  }
  return types;
}

}  // namespace polygpu::source
