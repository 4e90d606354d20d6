// What one file's findings depend on in the others.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "code_base.hpp"
#include "compiler/source/code.hpp"

namespace port {

using Words = std::set<std::string, std::less<>>;

struct Project {
  explicit Project(const CodeBase& base);

  [[nodiscard]] bool may_define(std::string_view macro) const {
    return macros.contains(macro) || build_words.contains(macro);
  }

  Words own_names;    ///< Those that it declares itself, although they look like a vendor's.
  Words macros;       ///< Those that any of its files defines.
  Words used_macros;  ///< Those of them that are named outside a condition and their own definition.
  Words build_words;  ///< Any of which its build files may define.
  /// For each way in which its files may be included, the numbers of those files.
  std::map<std::string, std::vector<std::size_t>, std::less<>> headers;
};

/// What stands between the brackets or the quotes, if the directive is an #include.
std::optional<std::string> included_by(const polygpu::source::Code& directive);

}  // namespace port
