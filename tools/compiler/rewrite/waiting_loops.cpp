#include "compiler/rewrite/waiting_loops.hpp"

#include <set>
#include <vector>

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// The name that an increment or an assignment at `index` steps on from its old value, if there is one.
std::optional<std::string_view> stepped_at(const Code& code, Index index) {
  if (is_operator(code, index, "++") || is_operator(code, index, "--")) {
    if (code[index - 1].is_word()) return code[index - 1].text;
    Index name = index + 2;
    while (code[name] == "*" || is_any_of(code[name + 1], {".", "->"}) || is_any_of(code[name], {".", "->"}))
      ++name;
    return code[name + 1] != "[" ? std::optional(code[name].text) : std::nullopt;
  }
  if (!is_assignment(code, index)) return std::nullopt;
  Index name = index - 1;
  while (is_any_of(code[name], {"+", "-", "*", "/", "%", "<", ">"})) --name;
  Index end = index;
  while (end < code.size() && code[end] != ";" && code.partner(end) >= end) end = code.next(end);
  const bool is_step = name != index - 1 || code.has({index, end - 1}, code[name].text);
  return is_step && code[name].is_word() ? std::optional(code[name].text) : std::nullopt;
}

/// What a loop tests before each round. A range's loop tests nothing that shows.
std::optional<Span> condition_of(const Code& code, const Statement& loop) {
  if (code[loop.own.first - 1] != "for") return loop.own;
  std::vector<Index> semicolons;
  for (Index at = loop.own.first + 1; at < loop.own.last; at = code.next(at)) {
    if (code[at] == ";") semicolons.push_back(at);
  }
  return semicolons.size() == 2 ? std::optional(Span{semicolons[0], semicolons[1]}) : std::nullopt;
}

/// Adds the statements of that kind that are within `outer`.
void collect(const Statement& outer, Statement::Kind kind, std::vector<const Statement*>& found) {
  for (const Statement& part : outer.parts) {
    if (part.kind == kind) found.push_back(&part);
    collect(part, kind, found);
  }
}

bool has_exit(const Code& code, Span body) {
  return code.has(body, "break") || code.has(body, "return") || code.has(body, "goto");
}

/// Whether the loop tests something that it steps itself, in its condition or on the way to an exit.
bool is_counted(const Code& code, const Statement& loop, Span condition) {
  std::set<std::string_view> stepped;
  for (Index at = loop.whole.first; at <= loop.whole.last; ++at) {
    if (const auto name = stepped_at(code, at)) stepped.insert(*name);
  }
  const auto tests_a_step = [&](Span test) {
    return std::ranges::any_of(stepped, [&](std::string_view name) { return code.has(test, name); });
  };
  std::vector<const Statement*> branches;
  collect(loop, Statement::Kind::branch, branches);
  return tests_a_step(condition) || std::ranges::any_of(branches, [&](const Statement* branch) {
           return has_exit(code, branch->whole) && tests_a_step(branch->own);
         });
}

bool is_poll(const Code& code, Index index) {
  const std::string_view word = code[index].text;
  return word == "hint_spinning" || word.starts_with("__atomic_") || word.starts_with("__sync_");
}

}  // namespace

WaitingLoops::WaitingLoops(const CallGraph& graph, const VolatileNames& volatiles)
    : code_(graph.code()),
      volatiles_(volatiles),
      polling_(
          graph, [this](Index index) { return is_poll(code_, index) || volatiles_.has(index); },
          Callee::nothing),
      rereading_(
          graph,
          [this](Index index) {
            return is_any_of(
                code_[index],
                {"block_barrier", "grid_barrier", "meet_lanes", "meet_present_lanes", "asm", "__asm__",
                 "load", "exchange", "test_and_set", "compare_exchange_weak", "compare_exchange_strong"});
          },
          Callee::unknown) {}

std::optional<std::string_view> WaitingLoops::kind_of(const Statement& loop) const {
  const Span body = loop.parts[0].whole;
  const std::optional<Span> condition = condition_of(code_, loop);
  const bool is_polling = polls(loop.whole);
  if (!condition || is_counted(code_, loop, *condition)) {
    const bool may_end_early =
        has_exit(code_, body) || (condition && (polls(*condition) || code_.has(*condition, "&")));
    return is_polling && may_end_early ? std::optional("polls") : std::nullopt;
  }
  if (is_polling) {
    std::vector<const Statement*> inner_loops;
    collect(loop, Statement::Kind::loop, inner_loops);
    const bool computes =
        std::ranges::any_of(inner_loops, [&](const Statement* inner) { return !polls(inner->whole); });
    return computes ? "polls" : "waits";
  }
  const bool is_idle = body.last - body.first <= 1;
  const bool tests_plain_memory =
      !code_.has({condition->first + 1, condition->last}, "(") && condition->last + 1 >= loop.own.last;
  if (is_idle && tests_plain_memory) return "waits";
  // A template does not show that it has been given volatile memory.
  if (is_idle || !volatiles_.is_empty() || rereading_.is_in(loop.whole)) return "may_poll";
  return std::nullopt;
}

}  // namespace polygpu::rewrite
