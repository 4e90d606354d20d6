// Launches and device functions. <polygpu/sim/launch.hpp> says what becomes of them.
#include "compiler/rewrite/rewrite.hpp"

#include "compiler/rewrite/arithmetic.hpp"
#include "compiler/rewrite/attributes.hpp"
#include "compiler/rewrite/cccl.hpp"
#include "compiler/rewrite/control_flow.hpp"
#include "compiler/rewrite/indices.hpp"
#include "compiler/rewrite/kernel_head.hpp"
#include "compiler/rewrite/shared_memory_use.hpp"
#include "compiler/rewrite/variables.hpp"
#include "compiler/rewrite/warp_width.hpp"
#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// Makes the kernel's body a lambda that it gives to enter_kernel(). In there, __func__ would name the
/// lambda.
void wrap_kernel(const Code& code, const Function& kernel, const std::string& declarations,
                 const std::string& parameter, Edits& edits) {
  const std::string signature =
      code.has(kernel.body, "__PRETTY_FUNCTION__")
          ? "[[maybe_unused]] static constexpr auto& polygpu_signature = __PRETTY_FUNCTION__; "
          : "";
  edits.insert_before(kernel.body.first,
                      "{ static constexpr auto& polygpu_name = __func__; " + signature + declarations +
                          "::polygpu::sim::enter_kernel<polygpu_kernel>(polygpu_name, " +
                          kernel_naming_lambda(code, kernel) + ", " + kernel_arguments(code, kernel) + ", " +
                          kernel_captures(code, kernel) + " [[gnu::always_inline]] (" + parameter +
                          ") mutable -> void ");
  edits.insert_after(kernel.body.last, "); }");
  for (Index index = kernel.body.first; index < kernel.body.last; ++index) {
    if (is_any_of(code[index], {"__func__", "__FUNCTION__"})) edits.replace(index, "polygpu_name");
    if (code[index] == "__PRETTY_FUNCTION__") edits.replace(index, "polygpu_signature");
  }
}

void replace_library_call(const Code& code, Index index, const std::string& replacement, Edits& edits) {
  Index first = index;
  if (code[index - 1] == "::") first = index - 1;
  if (code.reads(index - 2, {"std", "::"})) first = index - 2;
  // A member, a function of another namespace or a declaration is not the C library's.
  const Token& before = code[first - 1];
  if (is_any_of(before, {".", "->"}) || (before.is_word() && !is_any_of(before, {"return", "else", "do"})))
    return;
  edits.erase({first, index});
  edits.replace(index, ' ' + replacement);
}

/// PTX has been translated. Other assembly becomes a call that fails to compile if it is ever used. An empty
/// one is only a compiler barrier, and stays.
void replace_assembly(const Code& code, Index index, Edits& edits) {
  Index open = index + 1;
  while (code[open].is_word()) ++open;
  const bool is_empty = code[open + 1] == "\"\"" && code[open + 2].kind != Token::Kind::literal;
  if (code[open] != "(" || is_empty) return;
  edits.erase({index, code.partner(open)});
  edits.replace(index, "::polygpu::sim::inline_assembly()");
}

void rewrite_function_body(const Code& code, const Function& function, Edits& edits) {
  const bool is_device_only = function.side != Function::Side::both;
  for (Index index = function.body.first; index < function.body.last; ++index) {
    if (code.reads(index, {"printf", "("})) replace_library_call(code, index, "::polygpu::sim::print", edits);
    if (code.reads(index, {"__assert_fail", "("}))
      replace_library_call(code, index, "::polygpu::sim::assertion_failed", edits);
    if (!is_device_only) continue;
    if (code.reads(index, {"clock", "(", ")"}))
      replace_library_call(code, index, "::polygpu::sim::cycles", edits);
    if (is_any_of(code[index], {"asm", "__asm", "__asm__"})) replace_assembly(code, index, edits);
  }
}

/// kernel<<<configuration>>>(arguments) becomes (Launch(configuration), kernel(arguments)).
void rewrite_launch(const Code& code, const Launch& launch, bool is_in_device_code, Edits& edits) {
  edits.erase({launch.kernel.first, launch.chevrons.first + 2});
  edits.erase({launch.chevrons.last - 2, launch.chevrons.last});
  edits.replace(launch.chevrons.first,
                std::string(is_in_device_code ? "(::polygpu::sim::dynamic_parallelism(), " : "(") +
                    "::polygpu::sim::Launch(");
  edits.replace(launch.chevrons.last, "), " + code.spelling(launch.kernel));
  edits.insert_after(launch.last, ")");
}

/// The C++ library uses __noinline__ as an attribute's name, so it cannot be a macro.
bool is_noinline_qualifier(const Code& code, Index index) {
  return code[index] == "__noinline__" && !is_any_of(code[index - 1], {"(", ",", "::", "["});
}

/// nvcc and clang take `template <> struct ::std::hash<T> {`, and g++ wants it without the first `::`.
bool is_refused_global_scope(const Code& code, Index index) {
  if (code[index] != "::" || !is_any_of(code[index - 1], {"struct", "class"}) || code[index - 2] != ">")
    return false;
  Index after = index;
  while (code[after] == "::" && code[after + 1].is_word()) after += 2;
  return code[after] == "<" &&
         is_any_of(code[code.other_angle(after).value_or(after) + 1], {"{", ":", "final"});
}

std::string rewritten(const Code& code, const Outline& outline, Options options) {
  Edits edits(code);
  for (Index index = 0; index < code.size(); ++index) {
    if (is_qualifier(code[index]) || is_refused_global_scope(code, index)) edits.erase({index, index});
    if (code.reads(index, {"__launch_bounds__", "("})) edits.erase({index, code.partner(index + 1)});
    if (code[index] == "__shared__") edits.replace(index, "thread_local");
    if (is_noinline_qualifier(code, index)) edits.replace(index, "__attribute__((noinline))");
  }
  if (options.has_cccl) adapt_cccl(code, outline, edits);
  rewrite_variables(code, outline, options, edits);
  move_attributes_forward(code, edits);
  make_room_for_own_warp_size(code, edits);
  const CallGraph calls(code, outline);
  IndexRewriter indices(calls, rewrite_control_flow(calls, edits), edits);
  SharedMemoryUse shared_memory(code, outline);
  for (const Function& function : outline.functions) {
    if (function.side == Function::Side::kernel && function.name)
      wrap_kernel(code, function,
                  kernel_class(code, outline, function, options.architecture, shared_memory.of(function)),
                  indices.rewrite(function, !options.is_checked), edits);
    rewrite_function_body(code, function, edits);
  }
  for (const Launch& launch : outline.launches) {
    const Function* caller = outline.function_around(launch.last);
    rewrite_launch(code, launch, caller != nullptr && caller->side != Function::Side::both, edits);
  }
  rewrite_arithmetic(code, outline, edits);
  return edits.apply();
}

}  // namespace

std::string for_simulator(std::string_view text, Options options) {
  const Code code(text);
  const Outline outline = outline_of(code);
  const std::optional<std::string> expanded = with_32_bit_masks(code, outline);
  if (!expanded) return rewritten(code, outline, options);
  const Code expanded_code(*expanded);
  return rewritten(expanded_code, outline_of(expanded_code), options);
}

}  // namespace polygpu::rewrite
