// Reads the parameters of a function or a template, by their shape.
#pragma once

#include <optional>
#include <vector>

#include "compiler/source/code.hpp"

namespace polygpu::source {

struct Parameter {
  Span declaration;  ///< Without the default.
  Span whole;
  std::optional<Index> name;
  bool is_pack = false;
  bool is_reference = false;  ///< False for one that a typedef hides.
};

/// `list` includes its brackets, which are ( ) or < >.
std::vector<Parameter> parameters_in(const Code& code, Span list);

}  // namespace polygpu::source
