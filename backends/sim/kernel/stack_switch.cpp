#include "sim/kernel/stack_switch.hpp"

#include <cstdint>
#include <new>

#ifndef POLYGPU_SIM_OWN_STACK_SWITCH
#include <boost/context/detail/fcontext.hpp>
#endif

namespace polygpu::sim {

#ifdef POLYGPU_SIM_OWN_STACK_SWITCH

// A context is the stack pointer, below the registers that a callee must keep. A `ret` would be predicted to
// go where the stack that is left would return to. A jump is predicted by where it went before.
asm(R"(
  .pushsection .text
  .p2align 6
  .globl polygpu_sim_switch_stacks
  .hidden polygpu_sim_switch_stacks
  .type polygpu_sim_switch_stacks, @function
polygpu_sim_switch_stacks:
  .irp kept, rbp, rbx, r12, r13, r14, r15
  push %\kept
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp kept, r15, r14, r13, r12, rbx, rbp
  pop %\kept
  .endr
  pop %rax
  jmp *%rax
  .size polygpu_sim_switch_stacks, . - polygpu_sim_switch_stacks

  .globl polygpu_sim_begin_stack
  .hidden polygpu_sim_begin_stack
  .type polygpu_sim_begin_stack, @function
polygpu_sim_begin_stack:
  .cfi_startproc
  .cfi_undefined rip
  mov %r13, %rdi
  call *%r12
  ud2
  .cfi_endproc
  .size polygpu_sim_begin_stack, . - polygpu_sim_begin_stack
  .popsection
)");

[[gnu::visibility("hidden")]] void begin_stack() asm("polygpu_sim_begin_stack");

StackContext make_context(std::span<std::byte> stack, void (*entry)(void*), void* argument) {
  struct SavedRegisters {
    std::uintptr_t r15, r14;
    void* r13;
    void (*r12)(void*);
    std::uintptr_t rbx, rbp;
    void (*return_address)();
  };
  return new (stack.last(sizeof(SavedRegisters)).data())
      SavedRegisters{0, 0, argument, entry, 0, 0, begin_stack};
}

#else

namespace {

using boost::context::detail::jump_fcontext;
using boost::context::detail::transfer_t;

struct StackStart {
  void (*entry)(void*);
  void* argument;
};

// Boost hands the context that was left to the stack that resumes, which stores it where the other has asked.
void keep_left_context(transfer_t left) { *static_cast<StackContext*>(left.data) = left.fctx; }

void begin_stack(transfer_t maker) {
  const StackStart start = *static_cast<StackStart*>(maker.data);
  keep_left_context(jump_fcontext(maker.fctx, nullptr));
  start.entry(start.argument);
}

}  // namespace

StackContext make_context(std::span<std::byte> stack, void (*entry)(void*), void* argument) {
  StackStart start{entry, argument};
  return jump_fcontext(
             boost::context::detail::make_fcontext(stack.data() + stack.size(), stack.size(), begin_stack),
             &start)
      .fctx;
}

void switch_stacks(StackContext& left, StackContext next) {
  keep_left_context(jump_fcontext(next, static_cast<void*>(&left)));
}

#endif

}  // namespace polygpu::sim
