// The C++ for PTX's names and numbers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ptx/reader.hpp"
#include "compiler/ptx/table.hpp"
#include "compiler/source/code.hpp"

namespace polygpu::ptx {

/// A name of <polygpu/ptx/instructions.hpp>, as translated code must write it.
std::string in_library(std::string_view name);

/// The variable that holds the asm statement's operand %number.
std::string bound_variable(std::size_t number);

/// The registers that the asm statements of one file declare. nvcc pastes a function's statements together,
/// so a register that one leaves in scope may be used by those after it. The variables of such registers must
/// outlive their statement. It borrows the code.
class Registers {
 public:
  explicit Registers(const source::Code& code) : code_(code) {}

  /// `keyword` is the asm of the statement that the next calls are about.
  void begin_statement(source::Index keyword);
  void open_block() { ++depth_; }
  void close_block();
  void declare(const Declaration& declaration);

  /// The variables of a register: one, or a vector's several. None if there is no such register.
  std::vector<std::string> variables_of(std::string_view name);

  /// The declarations of the variables that have been used, for before the statement's own C++ block or for
  /// within it. They are complete once the last statement has been read.
  enum class Place : bool { before, within };
  [[nodiscard]] std::string declarations(source::Index keyword, Place place) const;

 private:
  struct Declared {
    Declaration declaration;
    source::Index keyword;
    std::size_t depth;
    std::size_t number;  ///< Tells it from others of the same name.
  };
  struct Variable {
    bool is_predicate = false;
    Place place = Place::within;
  };

  const source::Code& code_;
  source::Index keyword_ = 0;
  std::size_t depth_ = 0;
  std::size_t declared_count_ = 0;
  std::vector<Declared> in_scope_;
  std::map<source::Index, std::map<std::string, Variable>> used_;  ///< By the statement that declares them.
};

/// Writes the operands of one asm statement. It borrows the registers. Its functions throw Refusal.
class OperandWriter {
 public:
  OperandWriter(Registers& registers, std::size_t bound_count, Target target)
      : registers_(registers), bound_count_(bound_count), target_(target) {}

  /// A vector register that stands alone becomes the list of its elements.
  Operand spelled_out(const Operand& operand);
  std::string value(const Expression& expression);
  /// The same, where a byte or a half may be selected.
  std::string value_or_part(const Expression& expression);
  /// Nothing for _, which drops a result.
  std::optional<std::string> destination(const Expression& expression);

 private:
  std::optional<std::string> variable(std::string_view name);
  std::string term(const std::string& word);
  [[nodiscard]] std::string special_register(std::string_view name) const;

  Registers& registers_;
  std::size_t bound_count_;
  Target target_;
};

}  // namespace polygpu::ptx
