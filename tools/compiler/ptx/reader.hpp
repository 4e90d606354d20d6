// Reads the text of an asm statement as PTX. It knows the syntax, and no instruction.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace polygpu::ptx {

/// Why some PTX cannot be translated, as the rest of a sentence that begins with "inline PTX: ".
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A name, a number, or arithmetic on those: its words and signs. The bound C++ operands are named %0, %1...
using Expression = std::vector<std::string>;

struct Operand {
  enum class Kind : std::uint8_t {
    scalar,
    pair,     ///< d|p
    vector,   ///< {a, b}
    address,  ///< [a]
  };

  Kind kind = Kind::scalar;
  std::vector<Expression> parts;
};

struct Instruction {
  std::optional<Expression> guard;  ///< What follows an @.
  std::string name;                 ///< With its modifiers, as in add.rn.f32.
  std::vector<Operand> operands;
};

/// One name of a .reg directive.
struct Declaration {
  std::string name;
  std::optional<std::uint64_t> count;  ///< r<3> declares r0, r1 and r2.
  unsigned elements = 1;               ///< More for .v2 and .v4.
  bool is_predicate = false;
};

struct Label {
  std::string name;
};

enum class Brace : bool { open, close };

using Statement = std::variant<Instruction, Declaration, Label, Brace>;

/// Whether the text starts as PTX does, and not as the assembly of an AMD GPU or of the host.
bool starts_like_ptx(std::string_view text);
/// Whether it has nothing but blanks and comments.
bool is_blank(std::string_view text);

/// The braces need not match, since a block may span several asm statements. Throws Refusal.
std::vector<Statement> read_statements(std::string_view text);

bool is_name(std::string_view word);
/// Nothing unless the whole word is one: decimal, 0x, 0b or octal.
std::optional<std::uint64_t> integer_of(std::string_view word);

}  // namespace polygpu::ptx
