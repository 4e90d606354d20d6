// What one file's findings depend on in the others.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "code_base.hpp"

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
  Words headers;      ///< Each way in which one of its files may be included.
};

}  // namespace port
