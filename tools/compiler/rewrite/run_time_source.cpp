#include "compiler/rewrite/run_time_source.hpp"

#include <set>
#include <utility>

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// Headers that came from memory may count as the system's too, but have no absolute path.
bool is_library_header(const Place& place) { return place.is_system_header && place.file.starts_with("\"/"); }

bool may_name_standard_type(const Token& token) {
  return token.text.ends_with("_t") || is_any_of(token, {"uint", "ulong", "ushort"});
}

bool declares_global_alias(const Code& code, Index name) {
  const bool is_typedef =
      is_any_of(code[name + 1], {";", ","}) && code[start_of_clause(code, name)] == "typedef";
  const bool is_using = code[name - 1] == "using" && code[name + 1] == "=";
  return (is_typedef || is_using) && scope_of(code, name).empty();
}

/// Whether the block has types or functions of its own, and does more than specialize the real library's.
bool opens_own_std(const Code& code, Index index) {
  if (!code.reads(index, {"namespace", "std", "{"}) || code.enclosing_brace(index) >= 0) return false;
  for (Index at = index + 3; at < code.partner(index + 2); at = code.next(at)) {
    const bool defines_class =
        is_any_of(code[at], {"struct", "class"}) && is_any_of(code[at + 2], {"{", ":"});
    if (defines_class || is_any_of(code[at], {"typedef", "__device__"})) return true;
  }
  return false;
}

/// Those of the source's global variables and extern "C" kernels that have the name of a C function.
std::set<std::string_view> named_as_c_functions(const Code& code) {
  const Outline outline = outline_of(code);
  std::set<std::string_view> own, clashing;
  const auto add = [&](Index name) {
    if (!is_library_header(code.place(name)) && scope_of(code, name).empty()) own.insert(code[name].text);
  };
  for (const Variables& variables : outline.variables) {
    for (const Variables::Declarator& declarator : variables.declarators) add(declarator.name);
  }
  for (const Function& function : outline.functions) {
    if (function.side != Function::Side::kernel || !function.name) continue;
    if (code.has(function.head, "\"C\"") || code[code.enclosing_brace(function.head.first) - 1] == "\"C\"")
      add(function.name->last);
  }
  for (Index index = 0; index < code.size(); ++index) {
    if (code[index + 1] == "(" && own.contains(code[index].text) && is_library_header(code.place(index)) &&
        code[start_of_clause(code, index)] == "extern")
      clashing.insert(code[index].text);
  }
  return clashing;
}

/// Where __device__ can stand in what comes before a brace, if that is the head of a function without one.
std::optional<Index> place_for_qualifier(const Code& code, Index brace) {
  Index first = start_of_clause(code, brace);
  if (is_any_of(code[first], {"public", "protected", "private"})) first += 2;
  while (code.reads(first, {"template", "<"})) first = code.other_angle(first + 1).value_or(first) + 1;
  // A comma goes on with a constructor's initializers.
  if (is_any_of(code[first], {",", "requires", "enum"})) return std::nullopt;
  for (Index at = first; at < brace; ++at) {
    if (is_qualifier(code[at])) return std::nullopt;
  }
  for (Index at = first; at < brace && code[at] != "="; at = code.next(at)) {
    if (is_any_of(code[at], {"(", "operator"})) return first;
  }
  return std::nullopt;
}

}  // namespace

std::string with_own_library_apart(std::string_view text) {
  const Code code(text);
  Edits edits(code);
  std::set<std::string_view> taken, renamed = named_as_c_functions(code);
  for (Index index = 0; index < code.size(); ++index) {
    const Token& token = code[index];
    if (!may_name_standard_type(token) && token != "std" && !renamed.contains(token.text)) continue;
    if (is_library_header(code.place(index))) {
      taken.insert(token.text);
      continue;
    }
    if (opens_own_std(code, index - 1)) {
      renamed.insert(token.text);
      edits.insert_after(index + 1, " using namespace ::std;");  // for what it lacks
    }
    if (taken.contains(token.text) && declares_global_alias(code, index)) renamed.insert(token.text);
    const bool is_qualified = code[index - 1] == "::" && is_any_of(code[index - 2], {"std", "cuda"});
    if (renamed.contains(token.text) && !is_qualified)
      edits.insert_before(index, std::string(own_name_prefix));
  }
  return edits.apply();
}

std::string with_device_as_default(std::string_view text) {
  const Code code(text);
  Edits edits(code);
  for (Index index = 0; index < code.size(); ++index) {
    if (code[index] != "{" || !is_in_function(code, index + 1)) continue;
    const auto place = is_library_header(code.place(index)) ? std::nullopt : place_for_qualifier(code, index);
    if (place) edits.insert_before(*place, "__device__ ");
    index = std::max(index, code.partner(index));
  }
  return edits.apply();
}

std::string with_device_as_default_for_clang(std::string_view text) {
  std::string result;
  bool is_on = false;
  const char* copied = text.begin();
  const Code code(text);
  for (const std::vector<Token>& marker : code.directives()) {  // # LINE "FILE" FLAGS
    if (marker.size() < 3 || marker[1].kind != Token::Kind::number) continue;
    const bool is_system_header =
        std::any_of(marker.begin() + 3, marker.end(), [](const Token& flag) { return flag == "3"; });
    if (is_on != is_library_header({.file = marker[2].text, .is_system_header = is_system_header})) continue;
    is_on = !is_on;
    result.append(std::exchange(copied, marker[0].text.begin()), marker[0].text.begin());
    result +=
        is_on ? "#pragma clang force_cuda_host_device begin\n" : "#pragma clang force_cuda_host_device end\n";
  }
  return result.append(copied, text.end());
}

}  // namespace polygpu::rewrite
