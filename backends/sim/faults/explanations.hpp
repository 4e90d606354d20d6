// Says what a kernel's thread did that a GPU would refuse, and ends the kernel with the vendor's error. Only
// the faulting thread may call these.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/kernel/source_lines.hpp"

namespace polygpu::sim {

/// What a kernel's thread did, and where. It owns no memory: a signal's handler fills it in, and the stack of
/// a kernel that has faulted is never unwound.
struct Fault {
  enum class Cause : std::uint8_t {
    illegal_address,
    no_shared_address,
    stack_overflow,
    misaligned_access,
    misaligned_atomic,
    illegal_instruction
  };

  Cause cause = Cause::illegal_address;
  std::optional<std::uintptr_t> address = std::nullopt;  ///< The CPU does not always tell.
  std::size_t alignment = 0;  ///< That the address lacks. 0 if it was the CPU that refused it.
  std::array<const void*, max_frames> frames{};  ///< As Frames, followed by nulls.
};

/// With the calling thread's frames.
Fault fault_here(Fault::Cause cause, std::uintptr_t address, std::size_t alignment = 0);
[[noreturn]] void end_kernel(const Fault& refused);

bool is_in_kernel_on_amd();

/// The headline and the remedy, and between them the running kernel, block and thread, and the line.
std::string explanation(const std::string& headline, const Frames& frames, const char* remedy);

/// An address below this is taken for a null pointer with an index.
inline constexpr std::uintptr_t null_pointer_reach = std::uintptr_t{1} << 20;
inline constexpr const char* remedy_for_null = "allocate the memory, and see that the allocation succeeded";

/// The first line of a report on a misaligned access, and its last.
std::string misaligned_headline(const std::string& access, std::uintptr_t address, std::size_t alignment);
inline constexpr const char* remedy_for_misalignment =
    "pad the offset to the type's alignment, or use a narrower type or memcpy";

}  // namespace polygpu::sim
