#pragma once

#include <map>
#include <set>
#include <string_view>

#include "compiler/source/code.hpp"

namespace polygpu::rewrite {

/// The names through which a program may reach volatile memory that other threads share: its variables,
/// members, parameters and types. It borrows the code, and never changes once it is made.
class VolatileNames {
 public:
  explicit VolatileNames(const source::Code& code);

  [[nodiscard]] bool is_empty() const noexcept { return is_empty_; }
  /// Whether the token is such a name, or the word `volatile` of a cast or a declaration.
  [[nodiscard]] bool has(source::Index index) const;
  [[nodiscard]] bool has_any_in(source::Span span) const;

 private:
  [[nodiscard]] bool is_volatile_type(source::Index index) const;
  void read_declaration(source::Index type);
  void read_deduced(source::Index keyword);

  const source::Code& code_;
  bool is_empty_ = true;
  std::set<std::string_view> types_;
  std::multimap<std::string_view, source::Span> variables_;  ///< With where each is in scope.
};

}  // namespace polygpu::rewrite
