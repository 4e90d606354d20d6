// What a signal's handler needs of the processor's registers and instructions, on x86-64 and AArch64.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <optional>

namespace polygpu::sim {

/// A view of the registers that a signal has saved. Changes take effect when its handler returns.
class Registers {
 public:
  explicit Registers(ucontext_t& context) : saved_(context.uc_mcontext) {}

  [[nodiscard]] std::uintptr_t instruction_pointer() const;
  [[nodiscard]] std::uintptr_t stack_pointer() const;
  /// Only straight after a call.
  [[nodiscard]] std::uintptr_t return_address() const;

  /// Makes the thread go on in `function`, which must not return, on another stack.
  void divert(void (*function)(), std::uintptr_t stack_top);

  /// x86 gives no address for a general protection fault, whose cause is either an address that cannot exist
  /// or a misaligned vector. This is the vector's address, if that was the cause.
  [[nodiscard]] std::optional<std::uintptr_t> misaligned_vector() const;
  /// If the instruction is a division, gives it a GPU's result and steps over it. Only x86's can trap.
  bool complete_division();

 private:
  mcontext_t& saved_;
};

}  // namespace polygpu::sim
