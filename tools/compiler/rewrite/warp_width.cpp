#include "compiler/rewrite/warp_width.hpp"

#include <map>
#include <utility>
#include <vector>

#include "compiler/rewrite/call_graph.hpp"
#include "compiler/source/statements.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

constexpr const char* narrowing_call = "::polygpu::sim::in_32_bits(";

// The copy with 64-bit masks is not what the program's author wrote.
constexpr const char* quiet_begins = R"(
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-compare")";
constexpr const char* quiet_ends = "\n#pragma GCC diagnostic pop";

/// The call of a function that returns a mask, if its name is here.
std::optional<Span> mask_call_at(const Code& code, Index name) {
  const bool is_call =
      code[name + 1] == "(" &&
      is_any_of(code[name], {"__ballot_sync", "__activemask", "__match_any_sync", "__match_all_sync"});
  const Index first = code[name - 1] == "::" && !code[name - 2].is_word() ? name - 1 : name;
  const bool is_global = !is_any_of(code[first - 1], {"::", ".", "->"});
  const bool is_declaration = code[first - 1].is_word() && code[first - 1] != "return";
  if (!is_call || !is_global || is_declaration || author_of(code, name) != Author::program)
    return std::nullopt;
  return Span{first, code.partner(name + 1)};
}

bool is_unevaluated(const Code& code, Span call) {
  return code[call.first - 1] == "(" && is_any_of(code[call.first - 2], {"sizeof", "decltype"});
}

/// Whether the mask is converted at once, or given to a function that takes it at either width.
bool is_width_unseen(const Code& code, Span call) {
  if (!is_any_of(code[call.last + 1], {";", ",", ")"})) return false;
  if (code[call.first - 1] == "(") {
    const std::string_view user = code[call.first - 2].text;
    return user == "if" || user == "while" || user.starts_with("__");
  }
  Index first = call.first;
  while (first > 0 && !is_any_of(code[first - 1], {";", "{", "}", "("})) first = code.previous(first);
  return code[call.first - 1] == "return" ||
         (is_assignment(code, call.first - 1) && !code.has({first, call.first}, "auto"));
}

std::vector<Span> mask_calls_in(const Code& code, Span span) {
  std::vector<Span> calls;
  for (Index at = span.first; at <= span.last; ++at) {
    if (const auto call = mask_call_at(code, at)) calls.push_back(*call);
  }
  return calls;
}

/// The statements that need a copy: from the first that could tell the width, to the end of the body.
std::optional<Span> statements_to_repeat(const Code& code, const Function& function) {
  const std::vector<Span> calls = mask_calls_in(code, function.body);
  const auto first_seen = std::ranges::find_if(
      calls, [&](Span call) { return !is_width_unseen(code, call) && !is_unevaluated(code, call); });
  if (first_seen == calls.end()) return std::nullopt;
  // A label may not be repeated, and two copies may not deduce different return types.
  const bool deduces_type =
      (!function.name || code.has({function.head.first, function.parameters.first}, "auto")) &&
      !code.has(function.head, "->");
  for (Index at = function.body.first; at < function.body.last; ++at) {
    if (code[at] == "goto" || (deduces_type && code[at] == "return" && code[at + 1] != ";"))
      return std::nullopt;
  }
  const std::optional<Statement> body = read_block(code, function.body.first);
  if (!body) return std::nullopt;
  const auto first = std::ranges::find_if(
      body->parts, [&](const Statement& part) { return part.whole.last > first_seen->first; });
  return Span{first->whole.first, function.body.last - 1};
}

/// The text after the token before `span`, so with any #pragma, and with each mask narrowed.
std::string narrowed_copy(const Code& code, Span span) {
  std::multimap<const char*, const char*> insertions;
  for (const Span call : mask_calls_in(code, span)) {
    insertions.emplace(code[call.first].text.begin(), narrowing_call);
    insertions.emplace(code[call.last].text.end(), ")");
  }
  std::string copy;
  const char* copied = code[span.first - 1].text.end();
  for (const auto& [place, text] : insertions) copy.append(std::exchange(copied, place), place).append(text);
  return copy.append(copied, code[span.last].text.end());
}

}  // namespace

std::optional<std::string> with_32_bit_masks(const Code& code, const Outline& outline) {
  const Span everything{0, code.size() - 1};
  const std::vector<Span> calls = mask_calls_in(code, everything);
  const bool is_hip = !calls.empty() && code.has(everything, "__ballot64");  // HIP's masks do have 64 bits
  if (calls.empty() || is_hip) return std::nullopt;

  Edits edits(code);
  bool has_changed = false;
  for (const Span call : calls) {
    if (!is_unevaluated(code, call)) continue;
    edits.insert_before(call.first, narrowing_call);
    edits.insert_after(call.last, ")");
    has_changed = true;
  }
  Index repeated_up_to = -1;
  for (const Function& function : outline.functions) {
    const std::optional<Span> rest =
        function.body.first > repeated_up_to ? statements_to_repeat(code, function) : std::nullopt;
    if (!rest) continue;
    edits.insert_between(rest->first - 1, " if (::polygpu::sim::warpSize == 32) {" +
                                              narrowed_copy(code, *rest) + " } else {" + quiet_begins +
                                              code.place(rest->first - 1).marker());
    edits.insert_between(rest->last, quiet_ends + code.place(rest->last).marker() + " }");
    // What they assert of a mask's type is for the first copy.
    for (Index at = rest->first; at < rest->last; ++at) {
      if (code.reads(at, {"static_assert", "("})) edits.erase({at, code.partner(at + 1)});
    }
    repeated_up_to = rest->last;
    has_changed = true;
  }
  return has_changed ? std::optional(edits.apply()) : std::nullopt;
}

void make_room_for_own_warp_size(const Code& code, Edits& edits) {
  const auto is_declared = [&](Index name) {
    return code[name - 1].is_word() && !is_any_of(code[name - 1], {"return", "else", "case"});
  };
  const auto is_own_definition = [&](Index name) {
    if (code[name] != "warpSize" || !is_declared(name) || code.enclosing_brace(name) >= 0) return false;
    Index end = name;  // a parameter ends at a parenthesis
    while (end < code.size() && !is_any_of(code[end], {";", ")", ">"})) end = code.next(end);
    return code[end] == ";" && code[name + 1] != "(" && author_of(code, name) == Author::program;
  };
  Index definition = 0;
  while (definition < code.size() && !is_own_definition(definition)) ++definition;
  if (definition == code.size()) return;

  for (Index at = 0; at < code.size(); ++at) {
    if (code[at] != "warpSize" || author_of(code, at) != Author::polygpu) continue;
    if (code.reads(at - 5, {"using", "polygpu", "::", "sim", "::"})) {
      edits.erase({at - 5, at + 1});
    } else if (!is_declared(at) && !is_any_of(code[at - 1], {".", "->", "::"})) {
      edits.replace(at, "::polygpu::sim::warpSize");
    }
  }
}

}  // namespace polygpu::rewrite
