#include "sim/faults/explanations.hpp"

#include <polygpu/sim/alignment.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <sstream>

#include "common/text.hpp"
#include "seam/observation.hpp"
#include "sim/check/undefined.hpp"
#include "sim/kernel/block_runner.hpp"

namespace polygpu::sim {
namespace {

/// What the block did when its threads ran side by side, while it is being retraced.
constinit thread_local Fault fault_side_by_side;

std::string address_in_hex(std::optional<std::uintptr_t> address) {
  return address ? (std::ostringstream() << "0x" << std::hex << *address).str()
                 : "an address that cannot exist";
}

std::string index_within(uint3 index, dim3 size) {
  if (size.y == 1 && size.z == 1) return text::concat(index.x);
  return text::concat('(', index.x, ',', index.y, ',', index.z, ')');
}

bool is_misaligned(const Fault& refused) {
  return refused.cause == Fault::Cause::misaligned_access || refused.cause == Fault::Cause::misaligned_atomic;
}

polygpuSimError_t error_for(const Fault& refused) {
  if (refused.cause == Fault::Cause::illegal_instruction) return polygpuSimErrorLaunchFailure;
  // AMD's runtime has no error of its own for that.
  const bool has_own_error = is_misaligned(refused) && !is_in_kernel_on_amd();
  return has_own_error ? polygpuSimErrorMisalignedAddress : polygpuSimErrorIllegalAddress;
}

std::string misaligned_headline_of(const Fault& refused) {
  if (refused.alignment == 0)
    return text::concat("a vector is accessed at ", address_in_hex(refused.address),
                        is_in_kernel_on_amd() ? ", which AMD's GPUs may allow, but this CPU does not" : "");
  return misaligned_headline(refused.cause == Fault::Cause::misaligned_atomic ? "an atomic" : "an access",
                             refused.address.value_or(0), refused.alignment);
}

std::string explanation_of(const Fault& refused, const Frames& frames) {
  if (is_misaligned(refused))
    return explanation("misaligned address: " + misaligned_headline_of(refused), frames,
                       remedy_for_misalignment);
  if (refused.cause == Fault::Cause::stack_overflow)
    return explanation("illegal address: the thread's stack has overflowed", frames,
                       "bound the recursion, or move large local arrays to device memory");
  if (refused.cause == Fault::Cause::illegal_instruction)
    return explanation("the kernel has trapped", frames,
                       "look for __builtin_trap(), or for behaviour that C++ leaves undefined");
  const std::string place = address_in_hex(refused.address);
  if (refused.cause == Fault::Cause::no_shared_address)
    return explanation("illegal address: inline PTX takes " + place + " for an address in shared memory",
                       frames,
                       "convert a pointer to shared memory with __cvta_generic_to_shared or cvta.to.shared");
  if (refused.address && *refused.address < null_pointer_reach)
    return explanation("illegal address: a null pointer is used, at " + place, frames, remedy_for_null);
  return explanation("illegal address: a wild pointer is used, at " + place, frames,
                     "check the pointer and the index; the checker finds where memory is first misused");
}

void print_fault(const Fault& refused) {
  const Frames frames(refused.frames.begin(), std::ranges::find(refused.frames, nullptr));
  if constexpr (backend::is_checking) {
    if (is_misaligned(refused))
      return check::report_in_kernel(checker::Kind::misaligned, frames, misaligned_headline_of(refused),
                                     remedy_for_misalignment);
  }
  std::fputs(("polygpu: " + explanation_of(refused, frames)).c_str(), stderr);
}

/// Runs the block again, one thread after another, so that the next fault shows whose it is. The block's
/// results are lost in any case. It takes a new stack, since the old one may be full.
[[noreturn]] void retrace_block() {
  static thread_local std::optional<Fiber> retracing;
  const auto run_block = [] {
    block_threads = Threads::retracing;
    threadIdx = {0, 0, 0};
    BlockRunner::current().grid().kernel->run_threads();
    end_kernel(fault_side_by_side);
  };
  Fiber().switch_to(retracing.emplace(run_block, 0));
  std::abort();  // never reached: nothing switches back
}

}  // namespace

Fault fault_here(Fault::Cause cause, std::uintptr_t address, std::size_t alignment) {
  Fault refused{cause, address, alignment};
  std::ranges::copy(current_frames(), refused.frames.begin());
  return refused;
}

void end_kernel(const Fault& refused) {
  const backend::Unobserved unobserved;
  if (block_threads == Threads::side_by_side) {
    fault_side_by_side = refused;
    retrace_block();
  }
  if (BlockRunner::current().claim_report(error_for(refused))) print_fault(refused);
  fault(error_for(refused));
}

bool is_in_kernel_on_amd() { return is_in_kernel() && BlockRunner::current().grid().is_amd; }

std::string explanation(const std::string& headline, const Frames& frames, const char* remedy) {
  // A block that was retraced may have run to its end, on what it had written the first time.
  const std::string thread = block_threads == Threads::finished
                                 ? "an unknown thread"
                                 : "thread " + index_within(threadIdx, blockDim);
  return text::concat(headline, "\n  in kernel ", running_kernel, " on device ", worker_device->ordinal,
                      ", block ", index_within(blockIdx, gridDim), ", ", thread, "\n    at ",
                      source_line_of(frames), "\n  remedy: ", remedy, '\n');
}

std::string misaligned_headline(const std::string& access, std::uintptr_t address, std::size_t alignment) {
  return text::concat(access, " needs a multiple of ", alignment, " bytes, and ", address_in_hex(address),
                      " is ", address % alignment, " past one");
}

void alignment::refuse_atomic(const volatile void* address, std::size_t bytes) {
  const backend::Unobserved unobserved;
  if (is_in_kernel())
    end_kernel(fault_here(Fault::Cause::misaligned_atomic, std::bit_cast<std::uintptr_t>(address), bytes));
}

void alignment::refuse_on_nvidia(const void* address, std::size_t alignment) {
  const backend::Unobserved unobserved;
  if (is_in_kernel() && !is_in_kernel_on_amd())
    end_kernel(
        fault_here(Fault::Cause::misaligned_access, std::bit_cast<std::uintptr_t>(address), alignment));
}

bool arithmetic::wraps_shift_counts() noexcept { return !is_in_kernel() || is_in_kernel_on_amd(); }

}  // namespace polygpu::sim
