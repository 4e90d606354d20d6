#include "compiler/rewrite/device_declarations.hpp"

#include <map>
#include <utility>

#include "compiler/rewrite/cccl.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// The first token of each line of the sources that has any.
using LineStarts = std::map<SourceLine, Index>;

bool starts_line(const Code& code, Index index) { return code[index].line != code[index - 1].line; }

LineStarts line_starts_of(const Code& code) {
  LineStarts starts;
  for (Index index = 0; index < code.size(); ++index) {
    if (starts_line(code, index)) starts.emplace(code.place(index).source_line(), index);
  }
  return starts;
}

/// Also in a class that is local to one.
bool is_within_function(const Code& code, Index index) {
  while (index >= 0 && !is_in_function(code, index)) index = code.enclosing_brace(index);
  return index >= 0;
}

/// The stretches of lines that the other pass lacks, outside functions.
std::vector<Span> stretches_missing_from(const LineStarts& other, const Code& code) {
  std::vector<Span> stretches;
  bool is_missing = false;
  for (Index index = 0; index < code.size(); ++index) {
    const bool was_missing = is_missing;
    if (starts_line(code, index)) is_missing = !other.contains(code.place(index).source_line());
    if (is_missing && !was_missing) stretches.push_back({index, index});
    if (is_missing) stretches.back().last = index;
  }
  std::erase_if(stretches, [&](Span stretch) { return is_within_function(code, stretch.first); });
  return stretches;
}

bool opens_namespace(const Code& code, Index brace) {
  return code[brace] == "{" &&
         (code[brace - 2] == "extern" || code.has({start_of_clause(code, brace), brace}, "namespace"));
}

bool has_whole_declarations(const Code& code, Span span) {
  const bool starts_one = span.first == 0 || is_any_of(code[span.first - 1], {";", "{", "}", ":"});
  return starts_one && is_any_of(code[span.last], {";", "}"}) &&
         code.enclosing_brace(span.first) == code.enclosing_brace(span.last + 1);
}

/// The first of the declarations that declares one of those names, or the token after them all.
Index first_declaring(const std::set<std::string_view>& names, const Code& code, Span declarations) {
  Index first = declarations.first;
  for (Index at = first; at <= declarations.last; at = code.next(at)) {
    const bool ends_one =
        code[at] == ";" || (code[at] == "{" && (opens_namespace(code, at) || is_in_function(code, at + 1)));
    if (!ends_one) continue;
    const auto is_taken = [&](std::string_view name) { return names.contains(name); };
    if (std::ranges::any_of(names_declared_in(code, {first, code.partner(at)}), is_taken)) break;
    first = code.next(at);
  }
  return first;
}

/// Nothing of such declarations is in the object file, so no other file can depend on them.
bool has_only_types_and_constants(const Code& code, Span span) {
  const Index scope = code.enclosing_brace(span.first);
  if (scope >= 0 && !opens_namespace(code, scope)) return false;
  bool is_such = false;
  for (Index at = span.first; at <= span.last; at = code.next(at)) {
    is_such = is_such || is_any_of(code[at], {"struct", "class", "union", "enum", "using", "typedef", "const",
                                              "constexpr"});
    if (code[at] == "extern" || (code[at] == "{" && is_in_function(code, at + 1))) return false;
    if (code[at] == ";" && !std::exchange(is_such, false)) return false;
  }
  return code[span.last] == ";";
}

bool names_architecture(const Token& token) {
  return token.kind == Token::Kind::number || token.text.starts_with("sm");
}

/// Some of CUB's classes name their policy in a branch of the preprocessor for each architecture. Then the
/// two passes have that line just before the same other one.
void take_device_policies(const Code& host, const Code& device, const LineStarts& device_lines,
                          Edits& host_edits) {
  for (const Span alias : stretches_missing_from(device_lines, host)) {
    const auto follower = device_lines.find(host.place(alias.last + 1).source_line());
    if (follower == device_lines.end() || !host.has(alias, "PtxPolicy") ||
        !is_from_cccl(host.place(alias.first)))
      continue;
    for (Index at = alias.last, theirs = follower->second - 1; at >= alias.first; --at, --theirs) {
      if (host[at].text.starts_with("Policy") && device[theirs].text.starts_with("Policy"))
        host_edits.replace(at, std::string(device[theirs].text));
    }
  }
}

}  // namespace

std::set<std::string_view> names_declared_in(const Code& code, Span span) {
  std::set<std::string_view> names;
  for (Index at = span.first; at <= span.last; at = opens_namespace(code, at) ? at + 1 : code.next(at)) {
    const bool is_keyword =
        is_any_of(code[at], {"__attribute__", "__launch_bounds__", "alignas", "decltype", "noexcept",
                             "static_assert", "template", "public", "protected", "private"});
    // A specialization has its arguments in between.
    const Index after = (code[at + 1] == "<" ? code.other_angle(at + 1).value_or(at) : at) + 1;
    const bool is_declared =
        is_any_of(code[after], {"{", "=", ";", "[", ":", "("}) && !opens_namespace(code, after);
    if (code[at] == "operator" || (code[at].is_word() && !is_keyword && is_declared))
      names.insert(code[at].text);
  }
  return names;
}

std::vector<DeviceDeclarations> declarations_of_device_alone(const Code& host, const Code& device) {
  const LineStarts host_lines = line_starts_of(host);
  std::set<std::string_view> host_names;
  std::map<Index, Index> host_alternatives;  // their first tokens, by the token that follows them
  for (const Span stretch : stretches_missing_from(line_starts_of(device), host)) {
    host_names.merge(names_declared_in(host, stretch));
    if (has_whole_declarations(host, stretch)) host_alternatives.emplace(stretch.last + 1, stretch.first);
  }

  std::vector<DeviceDeclarations> found;
  for (const Span stretch : stretches_missing_from(host_lines, device)) {
    if (!has_whole_declarations(device, stretch)) continue;
    const bool is_last = stretch.last + 1 == device.size();
    Index place = is_last ? host.size() : host_lines.at(device.place(stretch.last + 1).source_line());
    std::optional<Span> alternative;
    if (host_alternatives.contains(place)) {
      alternative = {host_alternatives[place], place - 1};
      place = alternative->first;
    }
    // What follows a declaration that the host cannot take may depend on it.
    const Index refused = first_declaring(host_names, device, stretch);
    if (refused > stretch.first) found.push_back({{stretch.first, refused - 1}, place});
    if (refused > stretch.last) continue;
    const bool is_same =
        alternative && has_only_types_and_constants(host, *alternative) &&
        has_only_types_and_constants(device, {refused, stretch.last}) &&
        std::ranges::includes(names_declared_in(device, stretch), names_declared_in(host, *alternative));
    found.push_back({{refused, stretch.last}, std::nullopt, is_same ? alternative : std::nullopt});
  }
  return found;
}

void take_device_tunings(const Code& host, const Code& device, Edits& host_edits) {
  const LineStarts device_lines = line_starts_of(device);
  take_device_policies(host, device, device_lines, host_edits);
  for (const auto& [line, first] : line_starts_of(host)) {
    const auto counterpart = device_lines.find(line);
    if (counterpart == device_lines.end()) continue;
    for (Index at = first, theirs = counterpart->second; host[at].line == host[first].line; ++at, ++theirs) {
      if (host[at] == device[theirs].text) continue;
      const bool is_tuning = names_architecture(host[at]) && names_architecture(device[theirs]) &&
                             is_from_cccl(host.place(at)) && !is_within_function(host, at);
      if (!is_tuning) break;
      host_edits.replace(at, std::string(device[theirs].text));
    }
  }
}

}  // namespace polygpu::rewrite
