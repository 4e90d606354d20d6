#include "compiler/rewrite/variables.hpp"

#include <set>
#include <unordered_map>

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

constexpr const char* suffix = "_polygpu";

class VariableRewriter {
 public:
  VariableRewriter(const Code& code, Options options, Edits& edits)
      : code_(code), options_(options), edits_(edits) {}

  void rewrite(const Variables& variables) {
    const auto says = [&](std::string_view word) { return code_.has(variables.specifiers, word); };
    if (says("__shared__"))
      return says("extern") || options_.is_checked ? rewrite_shared(variables, says("extern")) : void();
    if (says("template")) return refuse_template(variables);

    std::string additions;
    for (const auto& [name, is_plain, has_initializer] : variables.declarators) {
      // These may be needed in constant expressions, and cannot differ between devices.
      const bool is_constant = says("constexpr") || (says("const") && is_plain && !says("extern"));
      const bool is_local_constant =
          says("const") && !says("__device__") && !says("__constant__") && !says("*");
      if (is_local_constant || (is_constant && !says("__device__") && !says("__constant__"))) continue;
      const bool is_renamed = !is_constant && !says("__managed__");
      if (is_renamed) edits_.insert_after(name, suffix);
      const std::string original = qualified_name(name) + (is_renamed ? suffix : "");
      if (!says("extern") || has_initializer) {
        additions += " [[maybe_unused]] static const ::polygpu::sim::Declaration " +
                     std::string(code_[name].text) + suffix + "_declared(" + original +
                     ", ::polygpu::sim::Storage::" + (says("__managed__") ? "managed);" : "per_device);");
      }
      // A reference that nothing uses would still need the variable to be defined somewhere.
      if (is_renamed && code_[name - 1] != "::" && is_mentioned_again(name) && is_new_in_scope(name))
        additions += reference(name, "::polygpu::sim::instance_of(" + original + ')');
    }
    edits_.insert_after(variables.whole.last, additions);
    const bool is_qualified = code_[variables.declarators[0].name - 1] == "::";
    if (options_.is_whole_program && !says("static") && !says("extern") && !is_qualified)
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
      edits_.insert_after(name, suffix);
      const std::string type = std::string(code_[name].text) + suffix;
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

  /// The same for all the blocks of one namespace.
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
