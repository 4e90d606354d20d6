// Which lines of a file the preprocessor lets through, on each backend.
#pragma once

#include <map>

#include "compiler/source/code.hpp"
#include "finding.hpp"
#include "project.hpp"

namespace port {

/// The backends that build a line.
struct Reach {
  Targets by_default = none;  ///< If no macro is defined from outside the project.
  Targets at_most = none;     ///< With some macros or other.

  friend bool operator==(Reach, Reach) = default;
  friend Reach operator|(Reach one, Reach other) {
    return {one.by_default | other.by_default, one.at_most | other.at_most};
  }
  friend Reach operator&(Reach one, Reach other) {
    return {one.by_default & other.by_default, one.at_most & other.at_most};
  }
};

class Branches {
 public:
  Branches(const polygpu::source::Code& code, std::string_view path, const Project& project);

  void narrow_to(Reach of_file);

  [[nodiscard]] Reach reach_of(std::size_t line) const;
  /// The same for all the lines between two directives that choose among branches.
  [[nodiscard]] std::size_t start_of_stretch(std::size_t line) const;

 private:
  std::map<std::size_t, Reach> by_first_line_;
};

}  // namespace port
