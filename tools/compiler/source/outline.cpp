#include "compiler/source/outline.hpp"

#include <ranges>

namespace polygpu::source {
namespace {

/// Words whose parentheses hold neither parameters nor a declarator.
bool takes_parentheses(const Token& token) {
  return is_any_of(token, {"__attribute__", "alignas", "decltype", "__typeof__", "typeof", "__declspec",
                           "__align__", "__launch_bounds__", "explicit", "requires"});
}

bool is_statement_keyword(const Token& token) {
  return is_any_of(token, {"return", "else", "do", "if", "for", "while", "switch", "constexpr"});
}

bool opens_attribute(const Code& code, Index index) { return code.reads(index, {"[", "["}); }

/// Whether the brace is that of `requires { }` or `requires(T x) { }`. A body after `requires (condition)`
/// looks the same, but there the keyword follows no operator.
bool opens_requirements(const Code& code, Index brace) {
  const Index keyword = (code[brace - 1] == ")" ? code.partner(brace - 1) : brace) - 1;
  return code[keyword] == "requires" && (is_any_of(code[keyword - 1], {"requires", "|", "or", "and"}) ||
                                         code.reads(keyword - 2, {"&", "&"}));
}

/// The first token of a name such as a::b<c>::d, given its last.
Index start_of_name(const Code& code, Index last) {
  Index first = last;
  while (true) {
    if (code[first] == ">") first = code.other_angle(first).value_or(first + 1) - 1;
    if (code[first - 1] == "template") --first;
    if (code[first - 1] != "::") return first;
    const Token& scope = code[first - 2];
    if ((!scope.is_word() && scope != ">") || is_statement_keyword(scope) || scope == "void")
      return first - 1;
    first -= 2;
  }
}

/// The first token of a postfix expression such as table.kernels[i], given its last.
Index start_of_callee(const Code& code, Index last) {
  while (true) {
    const bool is_bracketed = is_any_of(code[last], {")", "]"});
    const Index first = is_bracketed ? code.partner(last) : start_of_name(code, last);
    const Token& before = code[first - 1];
    const bool follows_operand =
        before == "]" || before == ">" || (before.is_word() && !is_statement_keyword(before));
    if (is_any_of(before, {".", "->"})) {
      last = first - 2;
    } else if (is_bracketed && (follows_operand || (code[last] == "]" && before == ")"))) {
      last = first - 1;
    } else {
      return first;
    }
  }
}

bool opens_chevrons(const Code& code, Index index) {
  return code.reads(index, {"<", "<", "<"}) && code[index - 1] != "operator";
}

// A template in the configuration may end in >>>( too, so the last of those in the statement is taken.
std::optional<Launch> launch_at(const Code& code, Index open) {
  std::optional<Launch> found;
  for (Index index = open + 3; index < code.size(); index = code.next(index)) {
    const bool closes_outer_bracket = code.partner(index) < index;
    if (code[index] == ";" || closes_outer_bracket || opens_chevrons(code, index)) break;
    if (code.reads(index, {">", ">", ">", "("}) && code.partner(index + 3) > index + 3)
      found = Launch{{start_of_callee(code, open - 1), open - 1}, {open, index + 2}, code.partner(index + 3)};
  }
  const bool has_callee = code[open - 1].is_word() || is_any_of(code[open - 1], {")", "]", ">"});
  if (!found || !has_callee || found->kernel.first < 0) return std::nullopt;
  return found;
}

/// Adds functions and variables to an outline, one declaration at a time. It borrows the code and the
/// outline.
class DeclarationReader {
 public:
  DeclarationReader(const Code& code, Outline& outline) : code_(code), outline_(outline) {}

  /// Reads the declaration that the qualifier at `index` belongs to. Returns the last token that it has dealt
  /// with: a qualifier up to there belongs to the same declaration.
  Index read(Index index) {
    if (follows_captures(index) || code_[index + 1] == "{") return read_lambda(index);
    first_ = start_of_declaration(index);
    template_parameters_ = template_parameters_in({first_, index});
    // What comes before the qualifier may be any expression, as in a requires clause, and is never the name.
    for (Index at = index; at < code_.size() && code_.partner(at) >= at; at = code_.next(at)) {
      at = skip_specifiers(at);
      if (code_[at] == "operator")
        return std::max(index, read_function(parameters_of_operator(at), std::nullopt));
      if (code_[at] == "(" && holds_parameters(at))
        return std::max(index, read_function(at, Span{start_of_name(code_, at - 1), at - 1}));
      if (is_any_of(code_[at], {"(", "[", "{", "=", ",", ";"})) return std::max(index, read_variables(at));
    }
    return index;
  }

 private:
  /// Whether the token comes after a lambda's captures, or after its captures and parameters.
  [[nodiscard]] bool follows_captures(Index index) const {
    const Index before = code_[index - 1] == ")" ? code_.partner(index - 1) - 1 : index - 1;
    return code_[before] == "]" && !opens_attribute(code_, code_.partner(before));
  }

  [[nodiscard]] Index start_of_declaration(Index index) const {
    while (index > 0 && !is_any_of(code_[index - 1], {";", "{", ":", "("})) {
      if (code_[index - 1] == "}" && !opens_requirements(code_, code_.partner(index - 1))) break;
      const auto angle = code_[index - 1] == ">" ? code_.other_angle(index - 1) : std::nullopt;
      index = angle.value_or(code_.previous(index));
    }
    return index;
  }

  /// The last list, which for a member of a class template is the member's own.
  [[nodiscard]] std::optional<Span> template_parameters_in(Span span) const {
    std::optional<Span> found;
    for (Index at = span.first; at < span.last; at = code_.next(at)) {
      const auto angle = code_[at] == "<" ? code_.other_angle(at) : std::nullopt;
      if (angle && code_[at - 1] == "template") found = Span{at, *angle};
      at = angle.value_or(at);
    }
    return found;
  }

  /// Passes over what may hold brackets without being a declarator.
  [[nodiscard]] Index skip_specifiers(Index at) const {
    while (true) {
      const auto angle = code_[at] == "<" ? code_.other_angle(at) : std::nullopt;
      const bool opens_type = code_[at] == "{" && follows_class_head(at);
      if (angle) {
        at = *angle + 1;
      } else if (opens_type || opens_attribute(code_, at) ||
                 (code_[at] == "(" && takes_parentheses(code_[at - 1]))) {
        at = code_.next(at);
      } else {
        return at;
      }
    }
  }

  /// Whether a class key comes before the brace, with nothing in between but attributes and a name.
  [[nodiscard]] bool follows_class_head(Index brace) const {
    const auto is_class_key = [&](Index index) {
      return is_any_of(code_[index], {"struct", "class", "union", "enum"});
    };
    Index last = brace - 1;
    if (code_[last].is_word() && !is_class_key(last)) --last;
    while (code_[last] == ")" && takes_parentheses(code_[code_.partner(last) - 1]))
      last = code_.partner(last) - 2;
    return is_class_key(last);
  }

  /// Whether the parenthesis opens parameters, and not a pointer's declarator or an initializer.
  [[nodiscard]] bool holds_parameters(Index open) const {
    const Token& inside = code_[open + 1];
    return (inside.is_word() && !is_any_of(inside, {"true", "false", "nullptr"})) ||
           is_any_of(inside, {")", "::", "...", "["});
  }

  [[nodiscard]] Index parameters_of_operator(Index at) const {
    at += 2;
    while (at < code_.size() && code_[at] != "(" && code_[at] != ";") ++at;
    return at;
  }

  [[nodiscard]] Function::Side side_of(Span head) const {
    if (code_.has(head, "__global__")) return Function::Side::kernel;
    return code_.has(head, "__host__") ? Function::Side::both : Function::Side::device;
  }

  /// The `{` that opens a body, looking from `at`; none for a mere declaration.
  [[nodiscard]] std::optional<Index> body_after(Index at) const {
    bool in_initializers = false;
    for (; at < code_.size() && code_[at] != ";" && code_.partner(at) >= at; at = code_.next(at)) {
      if (code_[at] == "<") at = code_.other_angle(at).value_or(at);
      in_initializers = in_initializers || code_[at] == ":";
      const bool is_initializer = in_initializers && (code_[at - 1].is_word() || code_[at - 1] == ">");
      if (code_[at] == "{" && !is_initializer && !opens_requirements(code_, at))
        return code_.partner(at) > at ? std::optional(at) : std::nullopt;
    }
    return std::nullopt;
  }

  Index read_lambda(Index qualifier) {
    const auto body = body_after(qualifier);
    if (!body) return qualifier;
    const Span head{qualifier, *body - 1};
    const auto side = code_.has(head, "__host__") ? Function::Side::both : Function::Side::device;
    outline_.functions.push_back({.side = side,
                                  .head = head,
                                  .template_parameters = std::nullopt,
                                  .name = std::nullopt,
                                  .parameters = head,
                                  .body = {*body, code_.partner(*body)}});
    return *body;
  }

  Index read_function(Index parameters, std::optional<Span> name) {
    const auto body = body_after(parameters);
    if (!body) {
      const Index last = code_.partner(parameters);
      if (code_.has({first_, parameters}, "__global__"))
        outline_.kernel_prototypes.push_back({Function::Side::kernel,
                                              {first_, last},
                                              template_parameters_,
                                              name,
                                              {parameters, last},
                                              {last + 1, last}});
      return parameters;
    }
    const Span head{first_, *body - 1};
    if (code_.has(head, "__global__") || code_.has(head, "__device__"))
      outline_.functions.push_back({side_of(head),
                                    head,
                                    template_parameters_,
                                    name,
                                    {parameters, code_.partner(parameters)},
                                    {*body, code_.partner(*body)}});
    return *body;
  }

  /// `end` is the first bracket or separator of a declarator, which starts at `first` or later.
  [[nodiscard]] Variables::Declarator declarator_at(Index first, Index end) const {
    const bool is_grouped = code_[end] == "(" && is_any_of(code_[end + 1], {"*", "&"});
    Index name = code_.previous(is_grouped ? code_.partner(end) : end);
    if (code_[name] == ">") name = code_.other_angle(name).value_or(name);  // a specialization
    while (name > first && (!code_[name].is_word() || takes_parentheses(code_[name])))
      name = code_.previous(name);
    const bool is_initialized = !is_grouped && is_any_of(code_[end], {"(", "{"});
    return {name, !is_grouped && code_[end] != "[" && !code_.has({first, name}, "*"), is_initialized};
  }

  Index read_variables(Index end) {
    const Index first_specifier = template_parameters_ ? template_parameters_->last + 1 : first_;
    Variables found{{first_, end}, {}, {declarator_at(first_specifier, end)}, template_parameters_};
    found.specifiers = {first_specifier, found.declarators[0].name - 1};
    Index at = end;
    for (; at < code_.size() && code_[at] != ";"; at = code_.next(at)) {
      if (code_.partner(at) < at) return end;
      if (code_[at] == "<" && code_[at - 1].is_word()) at = code_.other_angle(at).value_or(at);
      if (code_[at] == "=" || code_[at] == "{") found.declarators.back().has_initializer = true;
      if (code_[at] != ",") continue;
      found.declarators.back().last = at - 1;
      Index next_end = at + 1;
      while (next_end < code_.size() && !is_any_of(code_[next_end], {"(", "[", "{", "=", ",", ";"}))
        ++next_end;
      found.declarators.push_back(declarator_at(at + 1, next_end));
    }
    found.whole.last = at;
    found.declarators.back().last = at - 1;
    const auto is_named = [&](const Variables::Declarator& declarator) {
      return code_[declarator.name].is_word() && !is_qualifier(code_[declarator.name]);
    };
    if (code_[at] == ";" && std::ranges::all_of(found.declarators, is_named))
      outline_.variables.push_back(found);
    return end;
  }

  const Code& code_;
  Outline& outline_;
  // Of the declaration that is being read.
  Index first_ = 0;
  std::optional<Span> template_parameters_;
};

}  // namespace

bool is_qualifier(const Token& token) {
  return token.text.starts_with("__") && is_any_of(token, {"__global__", "__device__", "__host__",
                                                           "__shared__", "__constant__", "__managed__"});
}

const Function* Outline::function_around(Index index) const {
  const auto backward = functions | std::views::reverse;
  const auto found =
      std::ranges::find_if(backward, [&](const Function& function) { return function.body.contains(index); });
  return found != backward.end() ? &*found : nullptr;
}

Outline outline_of(const Code& code) {
  Outline outline;
  DeclarationReader declarations(code, outline);
  Index read_up_to = -1;
  Index device_code_ends = -1;
  for (Index index = 0; index < code.size(); ++index) {
    const auto launch = opens_chevrons(code, index) ? launch_at(code, index) : std::nullopt;
    if (launch) outline.launches.push_back(*launch);
    // A static variable in device code is a device variable, though it has no qualifier.
    const bool is_device_static = index < device_code_ends && code[index] == "static";
    if (index <= read_up_to || (!is_qualifier(code[index]) && !is_device_static)) continue;
    read_up_to = declarations.read(index);
    if (!outline.functions.empty() && outline.functions.back().side != Function::Side::both)
      device_code_ends = std::max(device_code_ends, outline.functions.back().body.last);
  }
  return outline;
}

}  // namespace polygpu::source
