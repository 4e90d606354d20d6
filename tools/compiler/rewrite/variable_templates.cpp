#include "compiler/rewrite/variable_templates.hpp"

#include "compiler/source/parameters.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// Unlike Code::other_angle(), it takes the `>` of `name<T>= 1` for a bracket.
std::optional<Index> end_of_template_arguments(const Code& code, Index open) {
  if (const auto close = code.other_angle(open)) return close;
  for (Index at = open; at < code.size() && code[at] != ";" && code.partner(at) >= at; at = code.next(at)) {
    if (code.reads(at, {">", "="})) return at;
  }
  return std::nullopt;
}

/// Where a parameter, a local variable or a member that is declared at `name` stops hiding a template.
Index end_of_hiding(const Code& code, Index name) {
  Index at = name;
  while (at < code.size() && code.partner(at) >= at) at = code.next(at);
  if (code[at] != ")") return at;
  while (at < code.size() && !is_any_of(code[at], {"{", ";"})) at = code.next(at);
  return code.partner(at);
}

}  // namespace

TemplateCopy::TemplateCopy(const Code& code, Span parameters) {
  for (const Parameter& parameter : parameters_in(code, parameters)) {
    const std::string name =
        parameter.name ? std::string(code[*parameter.name].text) : "polygpu_" + std::to_string(head.size());
    head += (head.empty() ? " template <" : ", ") + code.spelling(parameter.declaration) + ' ';
    if (!parameter.name) head += name + ' ';
    head += code.spelling({parameter.declaration.last + 1, parameter.whole.last});
    arguments += (arguments.empty() ? "<" : ", ") + name + (parameter.is_pack ? "..." : "");
  }
  head += '>';
  arguments += '>';
}

void TemplateUses::add_declaration(Index name) {
  declarations_.insert(name);
  scopes_.emplace(code_[name].text, scope_of(code_, name));
}

void TemplateUses::turn_into_calls(Edits& edits) const {
  if (declarations_.empty()) return;
  std::map<std::string_view, Index> hidden_until;
  for (Index word = *declarations_.begin(); word < code_.size(); ++word) {
    const std::string_view name = code_[word].text;
    if (!has(name) || is_any_of(code_[word - 1], {".", "->"})) continue;
    if (declarations_.contains(word)) {
      hidden_until[name] = word;
    } else if (code_[word - 1] == "::" ? is_in_other_namespace(word)
                                       : !hidden_until.contains(name) || word < hidden_until[name]) {
      continue;
    } else if (code_[word + 1] == "<") {
      if (const auto close = end_of_template_arguments(code_, word + 1)) edits.insert_after(*close, "()");
    } else if (code_[word - 1] != "::") {
      hidden_until[name] = end_of_hiding(code_, word);  // Without arguments, it names something else.
    }
  }
}

bool TemplateUses::is_in_other_namespace(Index word) const {
  const std::string qualifier = code_.spelling({qualified_name(code_, word).first, word - 1});
  const auto [first, last] = scopes_.equal_range(code_[word].text);
  return std::none_of(first, last, [&](const auto& entry) { return entry.second.ends_with(qualifier); });
}

}  // namespace polygpu::rewrite
