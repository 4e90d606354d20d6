#include "sim/faults/signals.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unwind.h>

#include <polygpu/sim/kernel.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <new>
#include <ranges>
#include <utility>

#include "seam/observation.hpp"
#include "sim/faults/explanations.hpp"
#include "sim/faults/registers.hpp"

namespace polygpu::sim {
namespace {

// The handler has a stack of its own, since the kernel's may be full. The fault is also explained on it.
constexpr std::size_t signal_stack_bytes = std::size_t{256} << 10;
constexpr std::uintptr_t stack_alignment = 64;
// Device code probes each page of a large frame, so a full stack faults within this many bytes of its
// pointer.
constexpr std::uintptr_t stack_probe_reach = std::uintptr_t{64} << 10;
// Handlers that pass a signal to each other this often are in a circle.
constexpr int max_signal_passes = 8;

/// The handlers that ours has displaced. They change only under the mutex in install_signal_handlers().
struct Displaced {
  int signal;
  bool is_known = false;
  struct sigaction first{};
  struct sigaction latest{};  ///< It may have displaced ours in its turn, and so pass the signal back.
};
constinit std::array<Displaced, 4> displaced{{{SIGSEGV}, {SIGBUS}, {SIGFPE}, {SIGILL}}};

/// What the handler leaves for explain_caught_fault().
constinit thread_local Fault caught_fault;
/// Set while the handler unwinds the kernel's stack, which faults in its turn if that is damaged.
constinit thread_local sigjmp_buf* end_of_unwinding = nullptr;

void pass_signal_on(int signal, siginfo_t* info, void* context) {
  // A count alone would stay up after a handler that leaves by siglongjmp, so the stack's depth decides.
  static constinit thread_local std::uintptr_t outer_frame = 0;
  static constinit thread_local int passes = 0;
  const auto frame = std::bit_cast<std::uintptr_t>(__builtin_frame_address(0));
  passes = frame < std::exchange(outer_frame, frame) ? passes + 1 : 0;

  const Displaced& others = *std::ranges::find(displaced, signal, &Displaced::signal);
  const struct sigaction next = passes == 0 ? others.latest : others.first;
  const bool was_sent = info->si_code <= 0;
  if (next.sa_handler == SIG_IGN && was_sent) {
    // Nothing is to be done.
  } else if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN || passes > max_signal_passes) {
    std::signal(signal, SIG_DFL);
    if (was_sent) std::raise(signal);  // An instruction faults again by itself.
  } else {
    if ((next.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
    sigset_t blocked = next.sa_mask;
    if ((next.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);  // until our handler returns
    if ((next.sa_flags & SA_SIGINFO) != 0) {
      next.sa_sigaction(signal, info, context);
    } else {
      next.sa_handler(signal);
    }
  }
  outer_frame = 0;
}

Fault fault_of(const siginfo_t& info, const Registers& registers) {
  using enum Fault::Cause;
  const auto address = std::bit_cast<std::uintptr_t>(info.si_addr);
  if (info.si_signo == SIGILL || info.si_signo == SIGFPE) return {illegal_instruction, address};
  if (info.si_signo == SIGBUS && info.si_code == BUS_ADRALN) return {misaligned_access, address};
  if (info.si_code == SI_KERNEL) {
    const auto vector = registers.misaligned_vector();
    return {vector ? misaligned_access : illegal_address, vector};
  }
  const bool is_near_stack =
      address - (registers.stack_pointer() - stack_probe_reach) < 2 * stack_probe_reach;
  return {is_near_stack ? stack_overflow : illegal_address, address};
}

/// False if there is no room.
bool add_caught_frame(std::uintptr_t return_address) {
  const auto end = std::ranges::find(caught_fault.frames, nullptr);
  if (end == caught_fault.frames.end()) return false;
  *end = std::bit_cast<const void*>(return_address);
  return true;
}

void note_caught_frames(const Registers& registers) {
  sigjmp_buf end;
  if (sigsetjmp(end, 0) == 0) {
    end_of_unwinding = &end;
    const bool is_wild_call = caught_fault.cause == Fault::Cause::illegal_address &&
                              caught_fault.address == registers.instruction_pointer();
    // A frame is named by the byte before it, as for a return address.
    add_caught_frame(is_wild_call ? registers.return_address() : registers.instruction_pointer() + 1);
    const auto visit = [](_Unwind_Context* frame, void*) {
      return add_caught_frame(_Unwind_GetIP(frame)) ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, nullptr);
  }
  end_of_unwinding = nullptr;
}

[[noreturn]] void explain_caught_fault() { end_kernel(caught_fault); }

void handle_signal(int signal, siginfo_t* info, void* context) {
  if (!is_in_kernel() || info->si_code <= 0) return pass_signal_on(signal, info, context);
  if (end_of_unwinding != nullptr) siglongjmp(*end_of_unwinding, 1);
  const backend::Unobserved unobserved;
  auto& interrupted = *static_cast<ucontext_t*>(context);
  Registers registers(interrupted);
  if (signal == SIGFPE && registers.complete_division()) return;

  caught_fault = fault_of(*info, registers);
  note_caught_frames(registers);
  // The rest allocates and prints, so it is done after the handler has returned.
  const auto stack_top =
      std::bit_cast<std::uintptr_t>(interrupted.uc_stack.ss_sp) + interrupted.uc_stack.ss_size;
  registers.divert(explain_caught_fault, stack_top / stack_alignment * stack_alignment);
}

bool is_handled_by_us(int signal) {
  struct sigaction present{};
  sigaction(signal, nullptr, &present);
  return present.sa_sigaction == handle_signal;
}

void install_signal_handlers() {
  static backend::PrivateMutex mutex;
  const std::scoped_lock lock(mutex);
  struct sigaction ours{};
  ours.sa_sigaction = handle_signal;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  // SIGSEGV comes last, as other threads take it for the sign that all are in.
  for (Displaced& others : displaced | std::views::reverse) {
    if (is_handled_by_us(others.signal)) continue;
    sigaction(others.signal, nullptr, &others.latest);
    if (!std::exchange(others.is_known, true)) others.first = others.latest;
    sigaction(others.signal, &ours, nullptr);
  }
}

void remove_signal_stack(void* memory) {
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  sigaltstack(&none, nullptr);
  munmap(memory, signal_stack_bytes);
}

/// Also lets the signals in, which the thread that started this one may have blocked.
void prepare_thread_for_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const Displaced& others : displaced) sigaddset(&signals, others.signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);

  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0) return;  // a sanitizer has given it one
  // Not a thread_local with a destructor: glibc aborts if it has no memory to register one.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, remove_signal_stack) != 0) throw std::bad_alloc();
    return made;
  }();
  void* memory = mmap(nullptr, signal_stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  pthread_setspecific(key, memory);
  stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = signal_stack_bytes};
  sigaltstack(&stack, nullptr);
}

}  // namespace

void catch_kernel_signals() {
  static constinit thread_local bool is_prepared = false;
  if (!is_prepared) prepare_thread_for_signals();
  is_prepared = true;
  if (!is_handled_by_us(SIGSEGV)) install_signal_handlers();
}

}  // namespace polygpu::sim
