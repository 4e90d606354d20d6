// g++ never initializes a thread_local variable template. So where a plain variable's name goes to a
// reference, a template's goes to a function template, and each use of it becomes a call.
#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// The head of a second template with the same parameters, and the arguments that pass those on to the first.
struct TemplateCopy {
  TemplateCopy(const source::Code& code, source::Span parameters);

  std::string head, arguments;
};

/// The variable templates of one file that have become functions. It borrows the code.
class TemplateUses {
 public:
  explicit TemplateUses(const source::Code& code) : code_(code) {}

  /// For each declaration of such a template, its specializations included.
  void add_declaration(source::Index name);
  [[nodiscard]] bool has(std::string_view name) const { return scopes_.contains(name); }

  void turn_into_calls(source::Edits& edits) const;

 private:
  [[nodiscard]] bool is_in_other_namespace(source::Index word) const;

  const source::Code& code_;
  std::set<source::Index> declarations_;
  std::multimap<std::string_view, std::string> scopes_;
};

}  // namespace polygpu::rewrite
