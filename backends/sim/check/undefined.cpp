// What code that is compiled with the undefined-behaviour sanitizer's checks calls when one fails. They find
// what the rewriter has not marked: see <polygpu/sim/arithmetic.hpp> and <polygpu/sim/alignment.hpp>.
#include "sim/check/undefined.hpp"

#include <polygpu/sim/kernel.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "common/text.hpp"
#include "seam/observation.hpp"
#include "sim/check/reports.hpp"
#include "sim/faults/explanations.hpp"

namespace polygpu::sim::check {
namespace {

/// What the compiler has recorded of an access. g++ and clang agree on the layout.
struct AccessDescription {
  enum class Use : std::uint8_t { load, store, reference_binding, member_access };
  struct Type {
    std::uint16_t kind, width;
    char name;  ///< The first character of a C string.
  };

  const char* file;
  std::uint32_t line, column;
  const Type* type;
  std::uint8_t log2_of_alignment;
  Use use;
};

/// Findings of one kind and one instruction are one report, so the words are found only once.
template <class Headline>
void report_instruction(checker::Kind kind, const void* instruction, Headline headline, const char* remedy) {
  if (!is_in_kernel()) return;
  const backend::Unobserved unobserved;
  report({kind, std::bit_cast<std::uintptr_t>(instruction), 0}, [&] {
    Frames frames = current_frames();
    frames.erase(frames.begin(), std::ranges::find(frames, instruction));  // those of the checker
    return explanation(headline(), frames, remedy);
  });
}

void report_misaligned(const AccessDescription& access, std::uintptr_t address, const void* instruction) {
  using enum AccessDescription::Use;
  const bool touches_memory = access.use == load || access.use == store || access.use == member_access;
  // A type may ask for more than any instruction needs, as CUB's do without getting it.
  constexpr std::size_t widest_access = 16;
  const std::size_t alignment = std::min(std::size_t{1} << access.log2_of_alignment, widest_access);
  if (!touches_memory || address % alignment == 0 || is_in_kernel_on_amd()) return;
  const auto headline = [&] {
    return misaligned_headline(text::concat("an access to ", &access.type->name), address, alignment);
  };
  report_instruction(checker::Kind::misaligned, instruction, headline, remedy_for_misalignment);
}

void report_arithmetic(const char* finding, const void* instruction, const char* remedy) {
  const auto headline = [&] { return text::concat(finding, ", and here the result may not be the GPU's"); };
  report_instruction(checker::Kind::arithmetic, instruction, headline, remedy);
}

}  // namespace

void report_in_kernel(checker::Kind kind, const Frames& frames, const std::string& headline,
                      const char* remedy) {
  std::uint64_t key = 0;
  for (const void* frame : frames) key += std::bit_cast<std::uintptr_t>(frame);
  report({kind, key, 0}, [&] { return explanation(headline, frames, remedy); });
}

}  // namespace polygpu::sim::check

using namespace polygpu::sim::check;

extern "C" {

void __ubsan_handle_type_mismatch_v1(void* access, void* address) {
  report_misaligned(*static_cast<const AccessDescription*>(access), std::bit_cast<std::uintptr_t>(address),
                    __builtin_return_address(0));
}

void __ubsan_handle_float_cast_overflow(void* /*description*/, void* /*value*/) {
  report_arithmetic("a floating-point number does not fit the integer that it is converted to",
                    __builtin_return_address(0),
                    "clamp it first, or use an intrinsic such as __float2int_rz()");
}

void __ubsan_handle_shift_out_of_bounds(void* /*description*/, void* /*value*/, void* /*count*/) {
  report_arithmetic("a shift's count is negative or not less than the width", __builtin_return_address(0),
                    "test the count, or shift a wider type; NVIDIA and AMD differ here too");
}

void __ubsan_handle_divrem_overflow(void* /*description*/, void* /*dividend*/, void* /*divisor*/) {
  report_arithmetic("an integer is divided by zero, or the lowest one by -1", __builtin_return_address(0),
                    "test the divisor first");
}

}  // extern "C"
