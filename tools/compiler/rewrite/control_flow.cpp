#include "compiler/rewrite/control_flow.hpp"

#include <string>

#include "compiler/rewrite/cccl.hpp"
#include "compiler/rewrite/volatile_names.hpp"
#include "compiler/rewrite/waiting_loops.hpp"
#include "compiler/source/statements.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// Whether a jump may enter the statement from outside, past whatever is declared before it.
bool has_entry_label(const Code& code, const Statement& statement, bool is_in_switch = false) {
  if (statement.kind == Statement::Kind::label)
    return !is_in_switch || !is_any_of(code[statement.whole.first], {"case", "default"});
  const bool is_switch = code[statement.whole.first] == "switch";
  return std::ranges::any_of(statement.parts, [&](const Statement& part) {
    return has_entry_label(code, part, is_in_switch || is_switch);
  });
}

/// The right side of a statement that only assigns. In a chain, it is the last.
std::optional<Span> assigned_value(const Code& code, Span statement) {
  const Index first = statement.first;
  const bool is_compound = !code[first + 1].is_word() && is_assignment(code, first + 2);
  const bool may_declare =
      code[first].is_word() && !is_any_of(code[first + 1], {"[", ".", "->", "="}) && !is_compound;
  if (may_declare) return std::nullopt;
  std::optional<Span> value;
  bool is_conditional = false;
  for (Index at = first; at < statement.last; at = code.next(at)) {
    is_conditional = is_conditional || code[at] == "?";
    if (code[at] == "," || (is_conditional && is_assignment(code, at))) return std::nullopt;
    if (is_assignment(code, at)) value = Span{at + 1, statement.last - 1};
  }
  return value && code[value->first] != "{" ? value : std::nullopt;
}

/// Rewrites the routines of one file. It borrows the graph and the edits.
class ControlFlowRewriter {
 public:
  ControlFlowRewriter(const CallGraph& graph, Edits& edits)
      : graph_(graph),
        code_(graph.code()),
        edits_(edits),
        volatiles_(code_),
        waiting_loops_(graph, volatiles_),
        touching_volatile_(
            graph, [this](Index index) { return volatiles_.has(index); }, Callee::nothing),
        meeting_(
            graph,
            [this](Index index) {
              return is_any_of(code_[index], {"meet_lanes", "meet_present_lanes"}) || volatiles_.has(index);
            },
            Callee::unknown) {}

  /// Returns whether it has made the routine's threads wait anywhere.
  bool rewrite(const Routine& routine) {
    const std::optional<Statement> body = read_block(code_, routine.body.first);
    if (!body) return false;
    waits_ = false;
    polls_ = waiting_loops_.polls(routine.body);
    const std::string level = needs_path(routine.body) ? level_name(routine.body.first) : "";
    if (!level.empty()) write_before(routine.body.first + 1, " ::polygpu::sim::PathLevel " + level + ';');
    rewrite_parts(*body, level);
    return waits_;
  }

 private:
  /// CCCL names the lanes that meet, so paths would only make it slower to build and to run.
  [[nodiscard]] bool needs_path(Span body) const {
    return is_from_cccl(code_.place(body.first)) ? code_.has(body, "__activemask") : meeting_.is_in(body);
  }

  static std::string level_name(Index index) { return "polygpu_level_" + std::to_string(index); }
  static std::string reach(const std::string& level, Index index, std::size_t line) {
    return ' ' + level + ".reach(" + std::to_string(index) + ", " + std::to_string(line) + ");";
  }
  [[nodiscard]] std::size_t line_of(Index index) const { return code_.place(index).line; }
  void write_before(Index index, const std::string& text) { edits_.insert_between(index - 1, text); }

  // `level` names the innermost PathLevel. It is empty where no lanes meet.
  void rewrite_parts(const Statement& outer, const std::string& level) {
    for (const Statement& part : outer.parts)
      rewrite_statement(part, level, outer.kind == Statement::Kind::block);
  }

  void rewrite_statement(const Statement& statement, const std::string& level, bool is_in_block) {
    const bool is_loop = statement.kind == Statement::Kind::loop && !has_entry_label(code_, statement);
    const std::optional<std::string_view> waiting =
        is_loop ? waiting_loops_.kind_of(statement) : std::nullopt;
    const bool counts_rounds = is_loop && !level.empty() && meeting_.is_in(statement.whole);
    const std::string before = text_before(statement, level, counts_rounds || waiting.has_value());
    const std::string after = text_after(statement, level);
    const bool needs_braces = !is_in_block && !(before + after).empty();

    if (needs_braces || !before.empty())
      write_before(statement.whole.first, (needs_braces ? " {" : "") + before);
    if (!level.empty()) rewrite_expression(statement);
    if (counts_rounds || waiting) {
      rewrite_loop(statement, counts_rounds ? level_name(statement.whole.first) : "", waiting);
    } else {
      rewrite_parts(statement, level);
    }
    if (needs_braces || !after.empty())
      write_before(statement.whole.last + 1, after + (needs_braces ? " }" : ""));
  }

  std::string text_before(const Statement& statement, const std::string& level, bool is_instrumented_loop) {
    const Index first = statement.whole.first;
    std::string text;
    if (!level.empty() && (is_instrumented_loop || meeting_.is_in(statement.own)))
      text += reach(level, first, line_of(first));
    if (!level.empty() && volatiles_.has_any_in(statement.own)) text += " ::polygpu::sim::keep_in_step();";
    // A jump may make a loop, too.
    if (polls_ && code_[first] == "goto") text += " ::polygpu::sim::hint_spinning();";
    waits_ = waits_ || !text.empty();
    return text;
  }

  /// Lanes that have skipped a volatile access must not run ahead, and read what it has yet to write.
  [[nodiscard]] std::string text_after(const Statement& statement, const std::string& level) const {
    const bool may_be_skipped =
        statement.kind == Statement::Kind::branch || statement.kind == Statement::Kind::loop;
    if (level.empty() || !may_be_skipped || !touching_volatile_.is_in(statement.whole)) return "";
    return reach(level, statement.whole.last + 1, line_of(statement.whole.last)) +
           " ::polygpu::sim::keep_in_step();";
  }

  void rewrite_loop(const Statement& loop, const std::string& level,
                    std::optional<std::string_view> waiting) {
    const std::string number = std::to_string(loop.whole.first);
    std::string before = " {", each_round = " {";
    if (!level.empty()) {
      before += " ::polygpu::sim::PathLevel " + level + ';';
      each_round += " const ::polygpu::sim::LoopRound polygpu_round_" + number + '(' + level + ");";
    }
    if (waiting) {
      const std::string counter = "polygpu_rounds_" + number;
      before += " ::polygpu::sim::RoundCounter<::polygpu::sim::Loop::" + std::string(*waiting) + "> " +
                counter + ';';
      each_round += ' ' + counter + ".count();";
      waits_ = true;
    }
    const Statement& body = loop.parts[0];
    write_before(loop.whole.first, before);
    write_before(body.whole.first, each_round);
    rewrite_statement(body, level, true);
    write_before(body.whole.last + 1, " }");
    write_before(loop.whole.last + 1, " }");
  }

  void rewrite_expression(const Statement& statement) {
    const std::optional<Span> value =
        statement.kind == Statement::Kind::simple ? assigned_value(code_, statement.own) : std::nullopt;
    const bool reads_and_writes = value && volatiles_.has_any_in(*value) &&
                                  volatiles_.has_any_in({statement.own.first, value->first - 1});
    if (reads_and_writes) write_before(value->first, " ::polygpu::sim::read_in_step(");
    wrap_conditional_operands(statement.own);
    if (reads_and_writes) write_before(value->last + 1, ")");
  }

  /// Gives a level of its own to each call after a `?`, `&&` or `||` in which lanes may meet.
  void wrap_conditional_operands(Span span, bool is_conditional = false) {
    const bool starts_conditional = is_conditional;
    for (Index at = span.first; at <= span.last; at = code_.next(at)) {
      const bool is_and =
          is_operator(code_, at, "&&") && !is_any_of(code_[at + 2], {">", ",", ")", "..."});  // or T&&
      if (code_[at] == "?" || is_and || is_operator(code_, at, "||")) is_conditional = true;
      if (is_any_of(code_[at], {",", ";"}) || is_assignment(code_, at)) is_conditional = starts_conditional;
      const std::optional<Span> call = is_conditional ? meeting_call_from(at) : std::nullopt;
      if (call) {
        // These replace, so as to be inside whatever else is put round the call.
        edits_.replace(
            at, "([&]() -> decltype(auto) { const ::polygpu::sim::ConditionalOperand polygpu_operand(" +
                    std::to_string(at) + "); return " + std::string(code_[at].text));
        edits_.replace(call->last, "); }())");
        at = code_.partner(call->last);
      } else if (is_any_of(code_[at], {"(", "["}) && code_.partner(at) > at &&
                 !is_any_of(code_[at - 1],
                            {"sizeof", "decltype", "noexcept", "constexpr", "static_assert"})) {
        wrap_conditional_operands({at + 1, code_.partner(at) - 1}, is_conditional);
      }
    }
  }

  /// The call, such as a::f<T>(x) or tile.any(x), that starts at this word, if lanes may meet in its
  /// function.
  [[nodiscard]] std::optional<Span> meeting_call_from(Index first) const {
    const bool starts_operand =
        (code_[first].is_word() || code_[first] == "::") && !code_[first - 1].is_word() &&
        !is_any_of(code_[first - 1], {".", "->", "::"}) && !code_.reads(first - 1, {">", "::"});
    if (!starts_operand) return std::nullopt;
    Index name = code_[first] == "::" ? first + 1 : first;
    const auto after_name = [&] {
      return (code_[name + 1] == "<" ? code_.other_angle(name + 1).value_or(name) : name) + 1;
    };
    while (is_any_of(code_[after_name()], {".", "->", "::"})) name = after_name() + 1;
    const Index open = after_name();
    if (code_[open] != "(" || code_.partner(open) == open || volatiles_.has(name)) return std::nullopt;
    const bool meets =
        meeting_.is_at(name) || (graph_.callee_at(open) != Callee::unknown && meeting_.is_at(open));
    return meets ? std::optional(Span{first, code_.partner(open)}) : std::nullopt;
  }

  const CallGraph& graph_;
  const Code& code_;
  Edits& edits_;
  VolatileNames volatiles_;
  WaitingLoops waiting_loops_;
  Effect touching_volatile_;
  Effect meeting_;
  // Of the routine that is being rewritten.
  bool polls_ = false;
  bool waits_ = false;
};

}  // namespace

std::set<Index> rewrite_control_flow(const CallGraph& graph, Edits& edits) {
  ControlFlowRewriter rewriter(graph, edits);
  std::set<Index> waiting;
  for (const Routine& routine : graph.routines()) {
    if (routine.author == Author::program && rewriter.rewrite(routine)) waiting.insert(routine.body.first);
  }
  return waiting;
}

}  // namespace polygpu::rewrite
