#include "compiler/rewrite/variables.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include "compiler/rewrite/attributes.hpp"
#include "compiler/rewrite/shared_memory_use.hpp"
#include "compiler/rewrite/variable_templates.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

// What is added to the name of the program's own variable, so that a reference can take that name.
constexpr const char* renamed_suffix = "_polygpu";

/// Rewrites the declarations of one file, in the order of the text. It borrows the code, its outline and the
/// edits, and remembers which variables it has renamed and which references it has declared.
class VariableRewriter {
 public:
  VariableRewriter(const Code& code, const Outline& outline, Options options, Edits& edits)
      : code_(code), outline_(outline), options_(options), edits_(edits), templates_(code) {}

  void run() {
    for (const Variables& variables : outline_.variables) rewrite(variables);
    templates_.turn_into_calls(edits_);
  }

 private:
  void rewrite(const Variables& variables) {
    if (has(variables, "__shared__")) return rewrite_shared(variables);
    if (code_.has({variables.whole.first, variables.whole.first + 1}, "template"))
      return rewrite_template(variables);

    std::string additions;
    for (const auto& declarator : variables.declarators)
      additions += rewrite_declarator(variables, declarator);
    edits_.insert_after(variables.whole.last, additions);
    keep_to_file(variables);
  }

  [[nodiscard]] bool has(const Variables& variables, std::string_view specifier) const {
    return code_.has(variables.specifiers, specifier);
  }

  /// These may be needed in constant expressions, so they keep their names, and all devices share them.
  [[nodiscard]] bool is_constant(const Variables& variables, const Variables::Declarator& declarator) const {
    return has(variables, "constexpr") ||
           (has(variables, "const") && declarator.is_plain && !has(variables, "extern"));
  }

  [[nodiscard]] std::string storage_of(const Variables& variables) const {
    return has(variables, "__managed__") ? "::polygpu::sim::Storage::managed"
                                         : "::polygpu::sim::Storage::per_device";
  }

  /// Returns what must follow the declaration.
  std::string rewrite_declarator(const Variables& variables, const Variables::Declarator& declarator) {
    const Index name = declarator.name;
    const bool is_marked = has(variables, "__device__") || has(variables, "__constant__");
    const bool is_same_everywhere = (is_constant(variables, declarator) ||
                                     (!is_marked && has(variables, "const") && !has(variables, "*"))) &&
                                    !holds_address(variables, declarator);
    if (is_same_everywhere && !is_marked) return "";

    const bool is_renamed = !is_same_everywhere && !has(variables, "__managed__");
    std::string pointees;
    if (is_renamed) {
      edits_.insert_after(name, renamed_suffix);
      renamed_.emplace(code_[name].text, name);
      pointees = point_at_originals(declarator);
    }
    const std::string original =
        code_.spelling(qualified_name(code_, name)) + (is_renamed ? renamed_suffix : "");
    const std::string helper =
        " [[maybe_unused]] static const auto " + std::string(code_[name].text) + renamed_suffix;
    std::string additions;
    if (!has(variables, "extern") || declarator.has_initializer) {
      additions += helper + "_declared = ::polygpu::sim::Declaration(" + original + ", " +
                   storage_of(variables) + ", {" + pointees + "});";
      if (has(variables, "__constant__") && is_mentioned_again(name))
        additions += helper + "_counted = ::polygpu::sim::constant_bytes_of_file += sizeof " + original + ';';
    }
    // A reference that nothing uses would still need the variable to be defined somewhere.
    if (is_renamed && code_[name - 1] != "::" && is_mentioned_again(name) && is_new_in_scope(name))
      additions += reference(name, "::polygpu::sim::instance_of(" + original + ')');
    return additions;
  }

  /// A specialization or an explicit instantiation is only renamed.
  void rewrite_template(const Variables& variables) {
    const Variables::Declarator& declarator = variables.declarators.front();
    const Index name = declarator.name;
    const bool is_primary = code_[name + 1] != "<";
    if (is_primary ? is_constant(variables, declarator) : !templates_.has(code_[name].text)) return;
    edits_.insert_after(name, renamed_suffix);
    point_at_originals(declarator);
    templates_.add_declaration(name);
    if (!is_primary || !variables.template_parameters) return;

    keep_to_file(variables);
    if (code_[name - 1] == "::" || !is_new_in_scope(name)) return;
    const TemplateCopy copy(code_, *variables.template_parameters);
    const std::string original = std::string(code_[name].text) + renamed_suffix + copy.arguments;
    edits_.insert_after(variables.whole.last, accessor(copy, name,
                                                       "::polygpu::sim::instance_of_template<" + original +
                                                           ", " + storage_of(variables) + ">()"));
  }

  /// A static one is a plain thread_local, but for the checker. Otherwise the declaration only gives the
  /// type, and a reference takes its name.
  void rewrite_shared(const Variables& variables) {
    const bool is_dynamic = has(variables, "extern");
    const bool becomes_reference = is_dynamic || options_.is_checked;
    if (becomes_reference) declare_type_alone(variables);
    std::string additions;
    for (const Variables::Declarator& declarator : variables.declarators) {
      if (becomes_reference) additions += shared_reference(variables, declarator.name, is_dynamic);
      // Kernels read an array of floats as float4, since on a GPU it starts at a round address.
      if (!becomes_reference && code_[declarator.name + 1] != "<")
        edits_.insert_after(declarator.name, " [[gnu::aligned(128)]]");
      if (is_dynamic || variables.template_parameters) continue;
      additions += shared_size_note(code_, outline_, declarator.name);
      if (!becomes_reference) additions += shared_clearing_note(code_, outline_, declarator.name);
    }
    edits_.insert_after(variables.whole.last, additions);
  }

  std::string shared_reference(const Variables& variables, Index name, bool is_dynamic) {
    edits_.insert_after(name, renamed_suffix);
    if (variables.template_parameters) templates_.add_declaration(name);
    if (!is_new_in_scope(name)) return "";
    const auto memory_for = [&](const std::string& type) {
      return "*static_cast<" + type + "*>(::polygpu::sim::" +
             (is_dynamic ? "dynamic_shared_of_thread())" : "shared_variable(sizeof(" + type + ")))");
    };
    const std::string renamed = std::string(code_[name].text) + renamed_suffix;
    if (!variables.template_parameters) return reference(name, memory_for(renamed));
    const TemplateCopy copy(code_, *variables.template_parameters);
    return accessor(copy, name, memory_for("decltype(" + renamed + copy.arguments + ')'));
  }

  /// The simulator's own shared memory is aligned for anything, so alignas goes, unless it is a class's.
  void declare_type_alone(const Variables& variables) {
    for (Index index = variables.specifiers.first; index < variables.whole.last; index = code_.next(index)) {
      if (code_[index] == "__shared__")
        edits_.replace(index, variables.template_parameters ? "extern" : "typedef");
      if (is_any_of(code_[index], {"extern", "static", "\"C\""})) edits_.erase({index, index});
      if (code_.reads(index, {"alignas", "("}) && !is_any_of(code_[index - 1], {"struct", "class", "union"}))
        edits_.erase({index, code_.partner(index + 1)});
    }
  }

  /// Without separable compilation, each file has its own device variables.
  void keep_to_file(const Variables& variables) {
    const bool is_qualified = code_[variables.declarators.front().name - 1] == "::";
    if (!options_.is_whole_program || has(variables, "static") || has(variables, "extern") || is_qualified)
      return;
    Index first = variables.specifiers.first;
    while (const auto last = end_of_attribute(code_, first)) first = *last + 1;
    edits_.insert_before(first, "static ");
  }

  /// Whether the word certainly means a variable that has been renamed.
  [[nodiscard]] bool names_renamed_variable(Index word) const {
    const auto [first, last] = renamed_.equal_range(code_[word].text);
    if (is_any_of(code_[word - 1], {".", "->"})) return false;
    const Span qualifier{qualified_name(code_, word).first, word - 1};
    return std::any_of(first, last, [&](const auto& entry) {
      const std::string scope = scope_of(code_, entry.second);
      if (qualifier.first < word) return scope.ends_with(code_.spelling(qualifier));
      return scope_of(code_, word).starts_with(scope) && !may_be_redeclared(entry.second, word);
    });
  }

  [[nodiscard]] bool may_be_redeclared(Index name, Index until) const {
    for (Index index = name + 1; index < until; ++index) {
      const bool follows_type =
          code_[index - 1].is_word() && !is_any_of(code_[index - 1], {"return", "else", "sizeof"});
      if (code_[index] == code_[name].text && follows_type &&
          scope_of(code_, until).starts_with(scope_of(code_, index)))
        return true;
    }
    return false;
  }

  /// The words of an initializer that name renamed variables. No device variable has a constant value, so the
  /// initializer takes their addresses, unless it only asks for their types.
  [[nodiscard]] std::vector<Index> pointees_of(const Variables::Declarator& declarator) const {
    std::vector<Index> pointees;
    for (Index index = declarator.name + 1; index <= declarator.last; ++index) {
      if (is_any_of(code_[index], {"sizeof", "alignof", "decltype"})) {
        index = code_.next(index + 1) - 1;
      } else if (code_[index].is_word() && names_renamed_variable(index)) {
        pointees.push_back(index);
      }
    }
    return pointees;
  }

  [[nodiscard]] bool holds_address(const Variables& variables,
                                   const Variables::Declarator& declarator) const {
    return (!has(variables, "constexpr") || has(variables, "*")) && !pointees_of(declarator).empty();
  }

  /// Makes an initializer take the originals' addresses, which are constants and belong to no device. Returns
  /// a list of them.
  std::string point_at_originals(const Variables::Declarator& declarator) {
    std::string list;
    for (const Index pointee : pointees_of(declarator)) {
      edits_.insert_after(pointee, renamed_suffix);
      list +=
          "__builtin_addressof(" + code_.spelling(qualified_name(code_, pointee)) + renamed_suffix + "), ";
    }
    return list;
  }

  [[nodiscard]] std::string reference(Index name, const std::string& target) const {
    return " [[maybe_unused]] static thread_local auto& " + std::string(code_[name].text) + " = " + target +
           ';';
  }

  [[nodiscard]] std::string accessor(const TemplateCopy& copy, Index name, const std::string& target) const {
    return copy.head + " [[maybe_unused]] static auto& " + std::string(code_[name].text) +
           "() { static thread_local auto& polygpu_instance = " + target + "; return polygpu_instance; }";
  }

  /// Notes that the scope gets a reference of that name. False if it has one already.
  bool is_new_in_scope(Index name) {
    return references_.emplace(scope_of(code_, name), code_[name].text).second;
  }

  bool is_mentioned_again(Index name) {
    if (last_mentions_.empty()) {
      for (Index index = name; index < code_.size(); ++index) last_mentions_[code_[index].text] = index;
    }
    return last_mentions_[code_[name].text] > name;
  }

  const Code& code_;
  const Outline& outline_;
  Options options_;
  Edits& edits_;
  std::multimap<std::string_view, Index> renamed_;  ///< Where each was declared. Templates are apart.
  TemplateUses templates_;
  std::set<std::pair<std::string, std::string_view>> references_;
  std::unordered_map<std::string_view, Index> last_mentions_;
};

}  // namespace

void rewrite_variables(const Code& code, const Outline& outline, Options options, Edits& edits) {
  VariableRewriter(code, outline, options, edits).run();
}

}  // namespace polygpu::rewrite
