#include "compiler/rewrite/shared_memory_use.hpp"

#include <functional>

#include "compiler/source/parameters.hpp"
#include "compiler/source/scopes.hpp"
#include "compiler/source/statements.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

const Function* outermost_function_around(const Outline& outline, Index index) {
  const auto found = std::ranges::find_if(
      outline.functions, [&](const Function& function) { return function.body.contains(index); });
  return found != outline.functions.end() ? &*found : nullptr;
}

std::string owner_of_shared_variable(const Outline& outline, Index name) {
  const Function* function = outermost_function_around(outline, name);
  return function != nullptr && function->side == Function::Side::kernel && function->name ? "polygpu_kernel"
                                                                                           : "void";
}

/// Its number is the same in every file that includes the declaration.
std::string type_for_shared_variable(const Code& code, const Outline& outline, Index name) {
  const Function* function = outermost_function_around(outline, name);
  const std::string identity = (function != nullptr ? code.spelling(function->head) : scope_of(code, name)) +
                               std::to_string(code.place(name).line) + std::string(code[name].text);
  return "::polygpu::sim::SharedVariable<" + owner_of_shared_variable(outline, name) + ", " +
         std::to_string(std::hash<std::string>{}(identity)) + "U>";
}

void add_branches(const Statement& statement, std::map<Index, Index>& ends) {
  if (statement.kind == Statement::Kind::branch) ends.emplace(statement.whole.first, statement.whole.last);
  for (const Statement& part : statement.parts) add_branches(part, ends);
}

/// The `if` and `switch` statements of a function whose conditions name nothing that is known only at run
/// time.
std::vector<Span> constant_branches_of(const Code& code, const Function& function) {
  std::set<std::string_view> run_time_values{"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"};
  for (const Parameter& parameter : parameters_in(code, function.parameters)) {
    if (parameter.name) run_time_values.insert(code[*parameter.name].text);
  }
  const auto names_run_time_value = [&](Span span) {
    for (Index index = span.first; index <= span.last; ++index) {
      if (run_time_values.contains(code[index].text)) return true;
    }
    return false;
  };

  std::map<Index, Index> ends;
  if (const auto body = read_block(code, function.body.first)) add_branches(*body, ends);
  std::vector<Span> branches;
  for (Index at = function.body.first; at < function.body.last; ++at) {
    if (code[at].is_word() && is_assignment(code, at + 1)) {
      Index end = at;
      while (end < function.body.last && !is_any_of(code[end], {";", ",", ")", "}"})) end = code.next(end);
      if (names_run_time_value({at + 2, end})) run_time_values.insert(code[at].text);
    }
    if (!is_any_of(code[at], {"if", "switch"}) || names_run_time_value({at + 1, code.partner(at + 1)}))
      continue;
    // One in a lambda has not been read, and is taken to last as long as its block.
    branches.push_back({at, ends.contains(at) ? ends[at] : code.partner(code.enclosing_brace(at))});
  }
  return branches;
}

}  // namespace

std::string shared_size_note(const Code& code, const Outline& outline, Index name) {
  const std::string spelled(code[name].text);
  return " [[maybe_unused]] static constexpr auto " + spelled + "_polygpu_size = &::polygpu::sim::has_size<" +
         type_for_shared_variable(code, outline, name) + ", sizeof(" + spelled + ")>;";
}

std::string shared_clearing_note(const Code& code, const Outline& outline, Index name) {
  const std::string spelled(code[name].text);
  const std::string lambda = spelled + "_polygpu_clear";
  return " [[maybe_unused]] static constexpr auto " + lambda + " = [] { ::polygpu::sim::zero_bytes_of(" +
         spelled + "); }; [[maybe_unused]] static constexpr auto " + lambda +
         "er = &::polygpu::sim::shared_clearer<" + owner_of_shared_variable(outline, name) + ", decltype(" +
         lambda + ")>;";
}

SharedMemoryUse::SharedMemoryUse(const Code& code, const Outline& outline) : code_(code), outline_(outline) {
  for (const Variables& variables : outline.variables) {
    if (!code.has(variables.specifiers, "__shared__") || code.has(variables.specifiers, "extern")) continue;
    for (const auto& declarator : variables.declarators)
      variables_.emplace(code[declarator.name].text, declarator.name);
  }
  for (const Function& function : outline.functions) {
    if (function.name && function.side != Function::Side::kernel)
      functions_.emplace(code[function.name->last].text, &function);
  }
}

std::vector<std::string> SharedMemoryUse::of(const Function& kernel) {
  if (variables_.empty()) return {};
  std::set<std::string> types;
  std::set<const Function*> reached{&kernel};
  for (std::vector<const Function*> pending{&kernel}; !pending.empty();) {
    const Uses& uses = uses_of(*pending.back());
    pending.pop_back();
    for (const Index name : uses.variables) types.insert(type_for_shared_variable(code_, outline_, name));
    for (const Function* callee : uses.callees) {
      if (reached.insert(callee).second) pending.push_back(callee);
    }
  }
  return {types.begin(), types.end()};
}

const SharedMemoryUse::Uses& SharedMemoryUse::uses_of(const Function& function) {
  const auto [entry, is_new] = uses_.try_emplace(&function);
  Uses& uses = entry->second;
  if (!is_new) return uses;

  const std::vector<Span> branches = constant_branches_of(code_, function);
  for (Index word = function.body.first; word < function.body.last; ++word) {
    if (!code_[word].is_word()) continue;
    const auto variable = variable_named(word, function);
    const bool is_call = is_any_of(code_[word + 1], {"(", "<"}) && functions_.count(code_[word].text) == 1;
    if (!variable && !is_call) continue;
    // A kernel's own variable in a discarded `if constexpr` gets no size, so that it may always be counted.
    const auto may_drop_it = [&](Span branch) {
      const bool decides_its_size = variable && function.side == Function::Side::kernel &&
                                    code_[branch.first + 1] == "constexpr" && branch.contains(*variable);
      return branch.contains(word) && !decides_its_size;
    };
    if (std::ranges::any_of(branches, may_drop_it)) continue;
    if (variable) {
      uses.variables.insert(*variable);
    } else {
      uses.callees.insert(functions_.find(code_[word].text)->second);
    }
  }
  return uses;
}

/// The last one of that name that was declared before the word, in a scope around it.
std::optional<Index> SharedMemoryUse::variable_named(Index word, const Function& function) const {
  const auto [first, last] = variables_.equal_range(code_[word].text);
  if (first == last || is_any_of(code_[word - 1], {".", "->"}) ||
      code_.has(function.parameters, code_[word].text))
    return std::nullopt;
  const std::string scope = scope_of(code_, word);
  std::optional<Index> found;
  for (auto entry = first; entry != last && entry->second <= word; ++entry) {
    if (scope.starts_with(scope_of(code_, entry->second))) found = entry->second;
  }
  return found != word ? found : std::nullopt;
}

}  // namespace polygpu::rewrite
