#include "compiler/rewrite/variables.hpp"

#include <set>
#include <unordered_map>

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

// What is added to the name of the program's own variable, so that a reference can take that name.
constexpr const char* renamed_suffix = "_polygpu";

/// Rewrites the declarations of one file, in the order of the text. It borrows the code and the edits, and
/// remembers which references it has declared.
class VariableRewriter {
 public:
  VariableRewriter(const Code& code, Options options, Edits& edits)
      : code_(code), options_(options), edits_(edits) {}

  void rewrite(const Variables& variables) {
    const auto has_specifier = [&](std::string_view word) { return code_.has(variables.specifiers, word); };
    if (has_specifier("__shared__")) {
      // Otherwise it has already become a plain thread_local.
      if (has_specifier("extern") || options_.is_checked) rewrite_shared(variables, has_specifier("extern"));
      return;
    }
    if (has_specifier("template")) return refuse_template(variables);

    std::string additions;
    for (const auto& [name, is_plain, has_initializer] : variables.declarators) {
      // These may be needed in constant expressions, and cannot differ between devices.
      const bool is_constant =
          has_specifier("constexpr") || (has_specifier("const") && is_plain && !has_specifier("extern"));
      const bool is_local_constant = has_specifier("const") && !has_specifier("__device__") &&
                                     !has_specifier("__constant__") && !has_specifier("*");
      if (is_local_constant ||
          (is_constant && !has_specifier("__device__") && !has_specifier("__constant__")))
        continue;
      const bool is_renamed = !is_constant && !has_specifier("__managed__");
      if (is_renamed) edits_.insert_after(name, renamed_suffix);
      const std::string original = qualified_name(name) + (is_renamed ? renamed_suffix : "");
      if (!has_specifier("extern") || has_initializer) {
        additions +=
            " [[maybe_unused]] static const ::polygpu::sim::Declaration " + std::string(code_[name].text) +
            renamed_suffix + "_declared(" + original +
            ", ::polygpu::sim::Storage::" + (has_specifier("__managed__") ? "managed);" : "per_device);");
      }
      // A reference that nothing uses would still need the variable to be defined somewhere.
      if (is_renamed && code_[name - 1] != "::" && is_mentioned_again(name) && is_new_in_scope(name))
        additions += reference(name, "::polygpu::sim::instance_of(" + original + ')');
    }
    edits_.insert_after(variables.whole.last, additions);
    const bool is_qualified = code_[variables.declarators[0].name - 1] == "::";
    if (options_.is_whole_program && !has_specifier("static") && !has_specifier("extern") && !is_qualified)
      edits_.insert_before(variables.whole.first, "static ");
  }

 private:
  /// The declaration becomes that of its type, and a reference takes its name.
  void rewrite_shared(const Variables& variables, bool is_dynamic) {
    for (Index index = variables.specifiers.first; index <= variables.specifiers.last; ++index) {
      if (code_[index] == "__shared__") edits_.replace(index, "typedef");
      if (is_any_of(code_[index], {"extern", "static", "\"C\""})) edits_.erase({index, index});
      if (code_.reads(index, {"alignas", "("})) edits_.erase({index, code_.partner(index + 1)});
    }
    std::string references;
    for (const Variables::Declarator& declarator : variables.declarators) {
      const Index name = declarator.name;
      edits_.insert_after(name, renamed_suffix);
      const std::string type = std::string(code_[name].text) + renamed_suffix;
      const std::string memory =
          is_dynamic ? "dynamic_shared_of_thread()" : "shared_variable(sizeof(" + type + "))";
      if (is_new_in_scope(name))
        references += reference(name, "*static_cast<" + type + "*>(::polygpu::sim::" + memory + ')');
    }
    edits_.insert_after(variables.whole.last, references);
  }

  void refuse_template(const Variables& variables) {
    if (code_.has(variables.specifiers, "constexpr") || code_.has(variables.specifiers, "const")) return;
    edits_.insert_after(
        variables.whole.last,
        " static_assert(false, \"device variable templates are not supported on the sim backend\");");
  }

  [[nodiscard]] std::string reference(Index name, const std::string& target) const {
    return " [[maybe_unused]] static thread_local auto& " + std::string(code_[name].text) + " = " + target +
           ';';
  }

  [[nodiscard]] std::string qualified_name(Index name) const {
    Index first = name;
    while (code_[first - 1] == "::" && code_[first - 2].is_word()) first -= 2;
    return code_.spelling({first, name});
  }

  /// A key for the scope around a token. It is the same for all the blocks of one namespace.
  [[nodiscard]] std::string scope_of(Index index) const {
    std::string path;
    for (Index brace = code_.enclosing_brace(index); brace >= 0; brace = code_.enclosing_brace(brace)) {
      if (code_[brace - 2] == "extern") continue;
      Index first = brace;
      while (code_[first - 1] == "::" || (code_[first - 1].is_word() && code_[first - 1] != "namespace"))
        --first;
      if (code_[first - 1] != "namespace") return std::to_string(brace);
      path.insert(0, code_.spelling({first, brace - 1}) + "::");
    }
    return path;
  }

  /// Notes that the scope gets a reference of that name. False if it has one already.
  bool is_new_in_scope(Index name) { return references_.emplace(scope_of(name), code_[name].text).second; }

  bool is_mentioned_again(Index name) {
    if (last_mentions_.empty()) {
      for (Index index = name; index < code_.size(); ++index) last_mentions_[code_[index].text] = index;
    }
    return last_mentions_[code_[name].text] > name;
  }

  const Code& code_;
  Options options_;
  Edits& edits_;
  std::set<std::pair<std::string, std::string_view>> references_;
  std::unordered_map<std::string_view, Index> last_mentions_;
};

}  // namespace

void rewrite_variables(const Code& code, const Outline& outline, Options options, Edits& edits) {
  VariableRewriter rewriter(code, options, edits);
  for (const Variables& variables : outline.variables) rewriter.rewrite(variables);
}

}  // namespace polygpu::rewrite
