#include "compiler/rewrite/call_graph.hpp"

#include "compiler/rewrite/cccl.hpp"
#include "compiler/source/statements.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// Words that a `(` may follow though nothing is called.
bool is_no_function(const Token& word) {
  return word.text.starts_with("__builtin_") || word.text.starts_with("__atomic_") ||
         word.text.ends_with("_cast") ||
         is_any_of(word,
                   {"if",           "for",           "while",         "switch",     "return",   "else",
                    "do",           "case",          "constexpr",     "sizeof",     "alignof",  "alignas",
                    "decltype",     "noexcept",      "static_assert", "asm",        "__asm__",  "volatile",
                    "__volatile__", "__attribute__", "__extension__", "__device__", "__host__", "new",
                    "void",         "bool",          "char",          "short",      "int",      "long",
                    "unsigned",     "float",         "double",        "and",        "or",       "not",
                    "const"});
}

Routine::Kind kind_of(const Code& code, const Function& function) {
  if (function.side == Function::Side::kernel) return Routine::Kind::kernel;
  if (!function.name) {
    const bool is_operator = code.has(function.head, "operator");
    const bool is_call_operator = code.reads(function.parameters.first - 3, {"operator", "(", ")"});
    return is_operator && !is_call_operator ? Routine::Kind::implicit : Routine::Kind::object;
  }
  for (Index at = function.head.first; at < function.name->first; at = code.next(at)) {
    if (code.reads(at, {"template", "<"})) {
      at = code.other_angle(at + 1).value_or(at);
    } else if (code[at].is_word() && !is_qualifier(code[at]) &&
               !is_any_of(code[at], {"explicit", "inline", "constexpr", "virtual", "__attribute__"})) {
      return Routine::Kind::named;  // it has a return type
    }
  }
  return Routine::Kind::implicit;
}

/// The word before a `(`, or before the template arguments there.
Index word_before(const Code& code, Index parenthesis) {
  return (code[parenthesis - 1] == ">" ? code.other_angle(parenthesis - 1).value_or(parenthesis)
                                       : parenthesis) -
         1;
}

bool is_variable_in(const Code& code, Span span, std::string_view word) {
  for (Index at = span.first; at <= span.last; ++at) {
    if (code[at] == word && !is_any_of(code[at + 1], {"(", "<"})) return true;
  }
  return false;
}

/// For a `(` that follows a bracket: table[i](x), (*pointer)(x) and Functor{}(x) are calls, and (int)(x) is
/// none.
bool calls_an_expression(const Code& code, Index parenthesis) {
  const Index open = code.partner(parenthesis - 1);
  if (code[open] == "[") return !opens_lambda(code, open) && code[open + 1] != "[";
  if (code[open] == "{") return true;
  const Token& before = code[word_before(code, open)];
  return code[open] == "(" && (code[open + 1] == "*" || (before.is_word() && !is_no_function(before)));
}

}  // namespace

Author author_of(const Code& code, Index index) {
  const Place place = code.place(index);
  const auto is_in = [&](std::string_view folder) {
    return place.file.find(folder) != std::string_view::npos;
  };
  if (is_in("/include/polygpu/") || is_in("/dialects/cuda/") || is_in("/dialects/hip/"))
    return Author::polygpu;
  const bool is_standard = is_in("/usr/include/") || is_in("/c++/") || is_in("/lib/");
  return place.is_system_header && is_standard && !is_from_cccl(place) ? Author::standard_library
                                                                       : Author::program;
}

CallGraph::CallGraph(const Code& code, const Outline& outline)
    : code_(code), is_covered_(static_cast<std::size_t>(code.size())) {
  for (const Function& function : outline.functions) add_marked(function);
  for (const Function& function : outline.functions)
    add_lambdas_within(function.body, author_of(code, function.body.first));
  add_unmarked_and_library_names();
  std::ranges::sort(routines_, {}, [](const Routine& routine) { return routine.body.first; });

  for (const Routine& routine : routines_) {
    classify_calls(routine);
    for (Index at = routine.whole.first; at <= routine.whole.last; ++at) {
      if (!mentions_routine(at)) continue;
      std::vector<const Routine*>& users = users_[code[at].text];
      if (users.empty() || users.back() != &routine) users.push_back(&routine);
    }
  }
}

void CallGraph::add_marked(const Function& function) {
  const bool is_block = function.head.first == function.head.last &&
                        !is_any_of(code_[function.head.first - 1], {"]"}) &&
                        code_[code_.partner(function.head.first - 1) - 1] != "]";
  if (is_block) return;  // the device's side of a function, which is a routine already
  const Routine::Kind kind = kind_of(code_, function);
  std::string_view name;
  if (function.name && kind != Routine::Kind::kernel)
    name = code_[word_before(code_, function.parameters.first)].text;
  // A lambda's qualifier may follow its parameters.
  Index first = function.head.first;
  if (kind == Routine::Kind::object && code_[first - 1] == ")") first = code_.partner(first - 1);
  add({kind, author_of(code_, function.body.first), name, {first, function.body.last}, function.body});
}

void CallGraph::add_lambdas_within(Span span, Author author) {
  for (Index at = span.first; at < span.last; ++at) {
    const std::optional<Span> body = code_[at] == "[" ? lambda_body(code_, at) : std::nullopt;
    if (body && !is_body_of_routine(body->first))
      add({Routine::Kind::object, author, {}, {at, body->last}, *body});
  }
}

// The simulator's own device functions need no qualifier.
void CallGraph::add_unmarked_and_library_names() {
  for (Index at = 0; at < code_.size(); ++at) {
    if (!code_[at].is_word() || code_[at + 1] != "(") continue;
    const Author author = author_of(code_, at);
    if (author == Author::program) continue;
    library_names_.insert(code_[at].text);
    if (author != Author::polygpu || is_in_routine(at)) continue;
    Index brace = code_.next(at + 1);
    while (is_any_of(code_[brace], {"const", "noexcept"})) ++brace;
    if (code_[brace] == "{" && code_.partner(brace) > brace && !is_no_function(code_[at]))
      add({Routine::Kind::named,
           author,
           code_[at].text,
           {at, code_.partner(brace)},
           {brace, code_.partner(brace)}});
  }
}

void CallGraph::add(const Routine& routine) {
  routines_.push_back(routine);
  bodies_.insert(routine.body.first);
  std::fill(is_covered_.begin() + routine.whole.first, is_covered_.begin() + routine.whole.last + 1, true);
  if (routine.name.empty()) return;
  (routine.author == Author::program ? program_names_ : library_names_).insert(routine.name);
}

// A lambda comes after the routine that it is in, whose variables it may call. So the first verdict stays.
void CallGraph::classify_calls(const Routine& routine) {
  const Span head{routine.whole.first, routine.body.first};
  const bool is_template = routine.author != Author::program || code_.has(head, "template");
  const auto classify = [&](Index parenthesis) {
    const Index index = word_before(code_, parenthesis);
    const Token& word = code_[index];
    if (!word.is_word()) return calls_an_expression(code_, parenthesis) ? Callee::variable : Callee::nothing;
    const bool declares =
        code_[index - 1].is_word() && !is_any_of(code_[index - 1], {"return", "else", "do", "template"});
    if (declares || is_no_function(word)) return Callee::nothing;
    const bool is_qualified = is_any_of(code_[index - 1], {".", "->", "::"});
    if (!is_qualified && is_template && is_variable_in(code_, head, word.text))
      return Callee::template_parameter;
    if (routine.author != Author::program || program_names_.contains(word.text)) return Callee::nothing;
    if (!is_qualified && is_variable_in(code_, routine.whole, word.text)) return Callee::variable;
    return library_names_.contains(word.text) ? Callee::nothing : Callee::unknown;
  };
  for (Index at = routine.body.first; at < routine.body.last; ++at) {
    if (code_[at] == "(" && !callees_.contains(at)) callees_.emplace(at, classify(at));
  }
}

Callee CallGraph::callee_at(Index parenthesis) const {
  const auto found = code_[parenthesis] == "(" ? callees_.find(parenthesis) : callees_.end();
  return found != callees_.end() ? found->second : Callee::nothing;
}

bool CallGraph::mentions_routine(Index index) const {
  if (!code_[index].is_word()) return false;
  const Index after_name =
      code_[index + 1] == "<" ? code_.other_angle(index + 1).value_or(index) + 1 : index + 1;
  const Token& next = code_[after_name];
  return next.is_word() || is_any_of(next, {"(", "{"}) || program_names_.contains(code_[index].text);
}

const std::vector<const Routine*>& CallGraph::users_of(std::string_view name) const {
  static const std::vector<const Routine*> nobody;
  const auto found = users_.find(name);
  return found != users_.end() ? found->second : nobody;
}

Effect::Effect(const CallGraph& graph, IsSource is_source, Callee suspect)
    : graph_(graph), is_source_(std::move(is_source)), suspect_(suspect) {
  // Once an object has the effect, so has each call through a variable.
  for (bool was_in_object = false;; was_in_object = true) {
    for (const Routine& routine : graph.routines()) {
      if (!names_.contains(routine.name) && is_in(routine.whole)) spread_from(routine);
    }
    if (was_in_object == is_in_object_) return;
  }
}

void Effect::spread_from(const Routine& routine) {
  std::vector<const Routine*> pending{&routine};
  while (!pending.empty()) {
    const Routine& next = *pending.back();
    pending.pop_back();
    if (next.author == Author::program) {
      is_in_object_ = is_in_object_ || next.kind == Routine::Kind::object;
      is_implicit_ = is_implicit_ || next.kind == Routine::Kind::implicit;
    }
    if (next.name.empty() || !names_.insert(next.name).second) continue;
    const std::vector<const Routine*>& users = graph_.users_of(next.name);
    pending.insert(pending.end(), users.begin(), users.end());
  }
}

bool Effect::is_at(Index index) const {
  const Token& token = graph_.code()[index];
  if (token.is_word())
    return is_source_(index) || (names_.contains(token.text) && graph_.mentions_routine(index));
  const Callee callee = graph_.callee_at(index);
  return callee != Callee::nothing && (is_in_object_ || (suspect_ != Callee::nothing && callee >= suspect_));
}

bool Effect::is_in(Span span) const {
  for (Index at = span.first; at <= span.last; ++at) {
    if (is_at(at)) return true;
  }
  return false;
}

}  // namespace polygpu::rewrite
