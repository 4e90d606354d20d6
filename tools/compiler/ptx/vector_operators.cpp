#include "compiler/ptx/vector_operators.hpp"

#include "compiler/source/edits.hpp"

namespace polygpu::ptx {
namespace {

using namespace polygpu::source;

bool names_arithmetic_operator(const Code& code, Index index) {
  return code[index] == "operator" && is_any_of(code[index + 1], {"+", "-", "*", "/"});
}

/// The braces of `enable_if<is_signed<U>{}>` end no declaration.
bool starts_member(const Code& code, Index index) {
  return is_any_of(code[index - 1], {";", "{", "}", ":"}) && code[index].is_word();
}

bool is_vector_type(std::string_view word) {
  if (word.size() < 2 || word.back() < '1' || word.back() > '4') return false;
  word.remove_suffix(1);
  if (word.starts_with('u')) word.remove_prefix(1);
  return is_any_of({.text = word}, {"char", "short", "int", "long", "longlong", "float", "double"});
}

bool has_vector_parameter(const Code& code, Index name) {
  Index open = name;
  while (open < code.size() && code[open] != "(") ++open;
  for (Index at = open; at < code.partner(open); ++at) {
    if (is_vector_type(code[at].text)) return true;
  }
  return false;
}

}  // namespace

bool defines_vector_operators(const Code& code) {
  for (Index index = 0; index < code.size(); ++index) {
    if (names_arithmetic_operator(code, index) && has_vector_parameter(code, index) &&
        !has_any_of(code.place(index).file, {"/hip/amd_detail/", "/polygpu/port/"}))
      return true;
  }
  return false;
}

std::string with_own_vector_operators_first(std::string_view preprocessed) {
  const Code code(preprocessed);
  Edits edits(code);
  for (Index index = 0; index < code.size(); ++index) {
    if (!names_arithmetic_operator(code, index) ||
        !code.place(index).file.ends_with("/amd_hip_vector_types.h\""))
      continue;
    Index first = index;
    while (first > 0 && !starts_member(code, first)) first = code.previous(first);
    if (code[first] != "template" && code.has({first, index}, "HIP_vector_type"))
      edits.insert_before(first, "template <class = void> ");
  }
  return edits.apply();
}

}  // namespace polygpu::ptx
