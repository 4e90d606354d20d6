// Reads the parameters of a function or a template, by their shape.
#pragma once

#include <optional>
#include <string>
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

/// The list without the parameters' names, their defaults and __restrict__, in which declarations may differ.
std::string parameter_types(const Code& code, Span list);

}  // namespace polygpu::source
