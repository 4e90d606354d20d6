// Finds the launches, and the declarations that carry a qualifier of the kernel language. It reads the shape
// of the tokens, and knows no types.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/source/code.hpp"

namespace polygpu::source {

/// A definition, a lambda, or a block that is marked __device__.
struct Function {
  enum class Side : std::uint8_t { kernel, device, both };

  Side side;
  Span head;                                ///< All before the body.
  std::optional<Span> template_parameters;  ///< With their brackets, like the other lists.
  std::optional<Span> name;
  Span parameters;
  Span body;
};

/// One declaration, which may name several variables.
struct Variables {
  struct Declarator {
    Index name;
    bool is_plain;  ///< Neither an array nor a pointer.
    bool has_initializer;
    Index last = 0;  ///< Of the declarator with its initializer.
  };

  Span whole;       ///< With its semicolon.
  Span specifiers;  ///< All between any template parameters and the first name.
  std::vector<Declarator> declarators;
  std::optional<Span> template_parameters;
};

/// kernel<<<configuration>>>(arguments)
struct Launch {
  Span kernel;
  Span chevrons;  ///< From the first < to the last >.
  Index last;     ///< The parenthesis that closes the arguments.
};

/// Each in the order of the text.
struct Outline {
  std::vector<Function> functions;
  std::vector<Variables> variables;  ///< Also the static ones of device functions.
  std::vector<Launch> launches;
  std::vector<Function> kernel_prototypes;  ///< Declarations without a body, so that span is empty.

  /// The innermost function whose body has that token, or null.
  [[nodiscard]] const Function* function_around(Index index) const;
};

bool is_qualifier(const Token& token);
Outline outline_of(const Code& code);

}  // namespace polygpu::source
