#include "compiler/rewrite/arithmetic.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/rewrite/call_graph.hpp"
#include "compiler/source/expressions.hpp"
#include "compiler/source/statements.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

// An operand is written a second time for its type, and nested operands must not take quadratic room.
constexpr Index max_operand_tokens = 300;
// How far the colon of a bit-field may be from the start of its declaration, and `packed` from its braces.
constexpr Index max_declaration_tokens = 40;

/// Whether the colon is that of `unsigned flags : 3`, and not of a label, a base, a range or a conditional.
bool follows_bit_field(const Code& code, Index colon) {
  Index at = colon - 1;
  for (; at > colon - max_declaration_tokens && !is_any_of(code[at], {";", "{", "}"});
       at = code.previous(at)) {
    if (is_any_of(code[at], {"?", "case", "class", "struct"}) || code.partner(at) > colon) return false;
  }
  return at < colon - 2;
}

/// Adds the words in the braces around the token, and in those that it stands next to.
void add_members_near(const Code& code, Index index, Names& names) {
  const auto add = [&](Index brace) {
    for (Index at = std::min(brace, code.partner(brace)); at < std::max(brace, code.partner(brace)); ++at) {
      if (code[at].is_word()) names.insert(code[at].text);
    }
  };
  for (const Index step : {-1, 1}) {
    Index at = index;
    while (std::abs(at - index) < max_declaration_tokens && !is_any_of(code[at], {";", "{", "}"})) at += step;
    if (code[at] == (step < 0 ? "}" : "{")) return add(at);
  }
  add(code.enclosing_brace(index));
}

/// What may name a bit-field or a packed member. No reference binds to those, and a bit-field's declared type
/// is not the one that it is promoted to.
Names awkward_members(const Code& code) {
  Names names;
  for (Index index = 0; index < code.size(); ++index) {
    if (code[index].is_word() && code[index + 1] == ":" && follows_bit_field(code, index + 1))
      names.insert(code[index].text);
    if (is_any_of(code[index], {"packed", "__packed__"}) &&
        (code.reads(index - 2, {"(", "("}) || code[index - 1] == "::" || code.reads(index + 1, {")", ")"})))
      add_members_near(code, index, names);
  }
  return names;
}

bool is_vector_type(const Token& token) {
  const Token element{.text = token.text.substr(0, token.text.size() - 1)};
  return (token.text.ends_with('2') || token.text.ends_with('4')) &&
         (is_number_type(element) ||
          is_any_of(element, {"longlong", "ulonglong", "half", "__half", "__nv_bfloat16"}));
}

/// Marks the expressions of one function. It borrows all that it is given.
class ArithmeticMarker {
 public:
  ArithmeticMarker(const Code& code, const Function& function, const Names& awkward_members, Edits& edits)
      : code_(code), awkward_members_(awkward_members), edits_(edits) {
    for (Index at = function.head.first; at < function.body.last; ++at) {
      if (!is_name(code[at])) continue;
      const bool is_parameter = at < function.body.first && is_any_of(code[at - 1], {"class", "typename"}) &&
                                is_any_of(code[at + 1], {",", ">", "="});
      if (is_parameter || (code[at - 1] == "using" && code[at + 1] == "=")) types_.insert(code[at].text);
      if (declares_variable(at)) variables_.insert(code[at].text);
    }
    // An inner scope may give a type's name to a variable.
    std::erase_if(types_, [&](std::string_view name) { return variables_.contains(name); });
  }

  void mark(const Function& function) {
    const Expressions found = expressions_in(code_, function.body, types_);
    for (const Initialization& initialization : found.initializations) mark_initialization(initialization);
    for (const Operation& operation : found.operations) {
      if (!is_repeatable(operation.left) || !is_repeatable(operation.right) || is_awkward(operation.left))
        continue;
      if (code_[operation.sign.first] == "=") {
        mark_assignment(operation.left, operation.right);
      } else {
        mark_operation(operation);
      }
    }
    for (const Cast& cast : found.casts) mark_cast(cast);
    if (const auto type = integer_result_of(function)) {
      for (const Span value : found.returned) {
        if (is_in_own_block(value.first, function.body)) mark_cast({*type, value});
      }
    }
    for (const auto& [marker, operand] : markers_) write(marker, operand);
  }

 private:
  [[nodiscard]] bool declares_variable(Index name) const {
    const bool follows_type = (is_name(code_[name - 1]) || is_any_of(code_[name - 1], {"auto", "const"})) &&
                              !is_any_of(code_[name - 1], {"class", "using"});
    return follows_type && is_any_of(code_[name + 1], {"=", ",", ";", ")"});
  }

  /// The type that the function returns, if it may be an integer.
  [[nodiscard]] std::optional<Span> integer_result_of(const Function& function) const {
    if (!function.name) return std::nullopt;
    Span type{function.name->first - 1, function.name->first - 1};
    if (!is_integer_type(code_[type.last]) && !types_.contains(code_[type.last].text)) return std::nullopt;
    while (is_integer_type(code_[type.first - 1])) --type.first;
    if (code_.reads(type.first - 2, {"std", "::"})) type.first -= 2;
    return code_[type.first - 1] != "::" ? std::optional(type) : std::nullopt;
  }

  /// Whether only the blocks of statements lie between the token and `body`, and no lambda or class.
  [[nodiscard]] bool is_in_own_block(Index index, Span body) const {
    for (Index brace = code_.enclosing_brace(index); brace > body.first;
         brace = code_.enclosing_brace(brace)) {
      const Index before = code_[brace - 1] == ")" ? code_.partner(brace - 1) - 1 : brace - 1;
      const bool follows_statement = before == brace - 1 && is_any_of(code_[before], {";", "{", "}", ":"});
      if (!follows_statement && !is_any_of(code_[before], {"if", "else", "for", "while", "do", "switch"}))
        return false;
    }
    return true;
  }

  void mark_operation(const Operation& operation) {
    const auto& [left, sign, right] = operation;
    const bool is_compound = code_[sign.last] == "=";
    const bool is_shift = is_any_of(code_[sign.first], {"<", ">"});
    // g++ would evaluate the right operand of our division first.
    const bool needs_order = !is_shift && !is_compound && may_have_effects(left) && may_have_effects(right);
    if (is_literal(right) || is_awkward(right) || needs_order) return;
    const std::string left_type =
        is_compound ? "::polygpu::sim::arithmetic::Updated<" + type_of(left) + '>' : type_of(left);
    put(std::string("arithmetic::") + (is_shift ? "Shifting<" : "Dividing<") + left_type + ", " +
            type_of(right) + '>',
        right);
  }

  void mark_cast(const Cast& cast) {
    const Token& last = code_[cast.type.last];
    const bool may_be_integer =
        is_integer_type(last) || types_.contains(last.text) ||
        (is_name(last) && !is_number_type(last) && !is_any_of(last, {"void", "bool"}));
    const bool is_single = is_repeatable(cast.operand) && !has_at_top(cast.operand, {",", "..."});
    if (!may_be_integer || !is_single || !is_repeatable(cast.type) || is_literal(cast.operand)) return;
    if (!is_integer_type(last) && may_name_function(cast.operand)) return;
    put("arithmetic::Converting<" + code_.spelling(cast.type) + ", " + type_of(cast.operand) + '>',
        cast.operand);
  }

  void mark_initialization(const Initialization& initialization) {
    const auto& [name, value] = initialization;
    if (edits_.has_insertion_after(name) || !is_repeatable(value) || is_literal(value)) return;
    // A variable of any other type may be waiting for its template arguments, and then has no type yet.
    const Token& type = code_[name - 1];
    const bool is_own_type =
        types_.contains(type.text) && code_[name - 2] != "::" && !may_name_function(value);
    const std::string declared = "decltype(" + std::string(code_[name].text) + ')';
    if (type == "auto") mark_access("Loading", value, "");
    if (is_vector_type(type) || is_own_type || (is_number_type(type) && is_through_cast(value)))
      mark_access("Loading", value, ", " + declared);
    if (is_integer_type(type) || is_own_type)
      put("arithmetic::Converting<" + declared + ", " + type_of(value) + '>', value);
  }

  void mark_assignment(Span left, Span right) {
    // A marker asks how its type is copied. Asked within that class, this would instantiate what its
    // constructors take, which may not have been specialized yet, as in the complex of libcu++ 2.1.
    const bool assigns_own_object = code_.reads(left.first, {"*", "this"}) && left.last == left.first + 1;
    if (assigns_own_object || may_name_function(right)) return;
    mark_access("Loading", right, ", " + type_of(left));
    mark_access("Storing", left, ", " + type_of(right));
    if (!is_literal(right))
      put("arithmetic::Converting<" + type_of(left) + ", " + type_of(right) + '>', right);
  }

  void mark_access(const std::string& marker, Span operand, const std::string& further_arguments) {
    if (!is_access(operand) || is_awkward(operand)) return;
    put("alignment::" + marker + '<' + type_of(operand) + (is_through_cast(operand) ? ", true" : ", false") +
            further_arguments + '>',
        operand);
  }

  /// Of two markers on one operand, the later is the outer.
  void put(const std::string& marker, Span operand) { markers_.emplace_back(marker, operand); }

  void write(const std::string& marker, Span operand) {
    const std::string opening = " (::polygpu::sim::" + marker + "(), ";
    // Before what others have put at the operand's start, but after what they have put at a statement's.
    if (code_[operand.last + 1] == "=") {
      edits_.insert_before(operand.first, opening);
    } else {
      edits_.insert_after(operand.first - 1, opening);
    }
    edits_.insert_after(operand.last, ")");
  }

  /// It is never a reference. With decltype, g++ 12 works out the constants in an operand even if one is a
  /// template's parameter, and crashes.
  [[nodiscard]] std::string type_of(Span operand) const {
    return "__typeof__(" + code_.spelling(operand) + ')';
  }

  /// Whether it can stand in a type_of(), and on one line. Braces may be a lambda's, and what another
  /// rewriting has changed, such as a variable template, may no longer mean the same.
  [[nodiscard]] bool is_repeatable(Span span) const {
    if (span.last < span.first || span.last - span.first > max_operand_tokens) return false;
    for (Index at = span.first; at <= span.last; ++at) {
      if (edits_.is_erased(at) || edits_.has_insertion_after(at)) return false;
      if (code_[at] == "{" || code_[at].text.find('\n') != std::string_view::npos ||
          code_.reads(at, {"<", "<", "<"}))
        return false;
    }
    return true;
  }

  /// The compiler works those out itself, and a 0 must stay a null pointer.
  [[nodiscard]] bool is_literal(Span span) const {
    for (Index at = span.first; at <= span.last; ++at) {
      if (code_[at].is_word() && code_[at] != "__null") return false;
    }
    return true;
  }

  [[nodiscard]] bool has_at_top(Span span, std::initializer_list<std::string_view> spellings) const {
    for (Index at = span.first; at <= span.last; at = code_.next(at)) {
      if (is_any_of(code_[at], spellings)) return true;
    }
    return false;
  }

  [[nodiscard]] Span without_parentheses(Span span) const {
    while (code_[span.first] == "(" && code_.partner(span.first) == span.last)
      span = {span.first + 1, span.last - 1};
    return span;
  }

  /// An overloaded function's name has no type of its own.
  [[nodiscard]] bool may_name_function(Span operand) const {
    Span span = without_parentheses(operand);
    if (code_[span.first] == "&") span = without_parentheses({span.first + 1, span.last});
    if (span.first == span.last)
      return code_[span.first].is_word() && !variables_.contains(code_[span.first].text);
    return code_[span.last] == ">" || code_.has(span, "operator") ||
           (code_[span.last - 1] == "::" && !has_at_top(span, {"+", "-", "*", "/"}));
  }

  [[nodiscard]] bool may_have_effects(Span span) const {
    for (Index at = span.first; at < span.last; ++at) {
      const bool is_call = code_[at + 1] == "(" && is_name(code_[at]) && !is_number_type(code_[at]);
      if (is_call || code_.reads(at, {"+", "+"}) || code_.reads(at, {"-", "-"})) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_awkward(Span span) const {
    Index last = span.last;
    while (last > span.first && is_any_of(code_[last], {")", "]"}))
      last = code_[last] == "]" ? code_.previous(last + 1) - 1 : last - 1;
    return awkward_members_.contains(code_[last].text);
  }

  /// Whether it may be `*p` or `p[i]`. If it is anything else, its marker tests a temporary, which is
  /// aligned.
  [[nodiscard]] bool is_access(Span operand) const {
    const Span span = without_parentheses(operand);
    // An array that is a member may be of a struct under #pragma pack.
    const bool is_element =
        code_[span.last] == "]" && !is_any_of(code_[code_.partner(span.last) - 2], {".", "->"});
    return (code_[span.first] == "*" || is_element) && !has_at_top(span, {"?", "="});
  }

  /// Whether it starts with a cast to a pointer to a number. A typedef might ask for less alignment.
  [[nodiscard]] bool is_through_cast(Span operand) const {
    Index at = operand.first;
    while (is_any_of(code_[at], {"*", "(", "reinterpret_cast", "<", "const", "std", "::"})) ++at;
    const Index type = at;
    while (is_number_type(code_[at]) || code_[at] == "const") ++at;
    return at > type && code_[at] == "*" && is_any_of(code_[at + 1], {")", ">"});
  }

  const Code& code_;
  const Names& awkward_members_;
  Edits& edits_;
  Names types_;                                        ///< The function's template parameters and aliases.
  Names variables_;                                    ///< Some of its parameters and variables.
  std::vector<std::pair<std::string, Span>> markers_;  ///< Not yet written.
};

/// Where the markers are declared, or the end.
Index end_of_marker_declarations(const Code& code) {
  Index at = 0;
  while (at < code.size() && !code.reads(at, {"polygpu", "::", "sim", "::", "alignment", "{"})) ++at;
  return at;
}

}  // namespace

void rewrite_arithmetic(const Code& code, const Outline& outline, Edits& edits) {
  const Names awkward = awkward_members(code);
  Index done = end_of_marker_declarations(code);
  for (const Function& function : outline.functions) {
    if (function.body.first < done) continue;  // a lambda is marked with the function around it
    if (author_of(code, function.body.first) == Author::polygpu) continue;
    ArithmeticMarker(code, function, awkward, edits).mark(function);
    done = function.body.last;
  }
}

}  // namespace polygpu::rewrite
