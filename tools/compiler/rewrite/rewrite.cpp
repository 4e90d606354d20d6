// Launches and device functions. <polygpu/sim/launch.hpp> says what becomes of them.
#include "compiler/rewrite/rewrite.hpp"

#include "compiler/rewrite/control_flow.hpp"
#include "compiler/rewrite/edits.hpp"
#include "compiler/rewrite/indices.hpp"
#include "compiler/rewrite/variables.hpp"
#include "compiler/rewrite/warp_width.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// `<T, size, More...>` for a template's own parameters, as far as they have names.
std::string own_template_arguments(const Code& code, Span parameters) {
  std::string arguments;
  Index first = parameters.first + 1;
  std::optional<Index> default_starts;
  for (Index at = first; at <= parameters.last; at = code.next(at)) {
    if (code[at] == "<") at = code.other_angle(at).value_or(at);
    if (code[at] == "=" && !default_starts) default_starts = at;
    if (code[at] != "," && at != parameters.last) continue;
    const Index name = default_starts.value_or(at) - 1;
    const bool is_named = name > first && code[name].is_word() && code[name - 1] != "::" &&
                          !is_any_of(code[name], {"class", "typename", "int", "long", "short", "char"});
    if (!is_named) break;
    if (!arguments.empty()) arguments += ", ";
    arguments += code[name].text;
    if (code[name - 1] == "...") arguments += "...";
    first = at + 1;
    default_starts.reset();
  }
  return arguments.empty() ? "" : '<' + arguments + '>';
}

/// A function object that passes the kernel to its argument.
std::string kernel_naming_lambda(const Code& code, const Function& kernel, Span name) {
  if (code.has(kernel.parameters, code[name.first].text)) return "nullptr";  // a parameter hides it
  std::string self = code.spelling(name);
  if (kernel.template_parameters && code[name.last] != ">")
    self += own_template_arguments(code, *kernel.template_parameters);
  return "[](auto polygpu_use) -> decltype(polygpu_use(" + self + ")) { return polygpu_use(" + self + "); }";
}

/// The template argument of enter_kernel() for the kernel's __launch_bounds__, if it has any. It stands in
/// the body, where a bound may not be constant: it may use warpSize, or a name that a parameter hides.
std::string thread_bound_argument(const Code& code, const Function& kernel) {
  for (Index index = kernel.head.first; index < kernel.head.last; ++index) {
    if (!code.reads(index, {"__launch_bounds__", "("})) continue;
    const std::string bound =
        "::polygpu::sim::thread_bound" + code.spelling({index + 1, code.partner(index + 1)});
    return "<(__builtin_constant_p(" + bound + ") ? " + bound + " : ::polygpu::sim::no_thread_bound)>";
  }
  return "";
}

/// Makes the kernel's body a lambda that it gives to enter_kernel(). In there, __func__ would name the
/// lambda.
void wrap_kernel(const Code& code, const Function& kernel, Span name, const std::string& parameter,
                 Options options, Edits& edits) {
  const std::string bound = options.enforces_launch_bounds ? thread_bound_argument(code, kernel) : "";
  edits.insert_before(kernel.body.first,
                      "{ static constexpr auto& polygpu_name = __func__; ::polygpu::sim::enter_kernel" +
                          bound + "(polygpu_name, " + kernel_naming_lambda(code, kernel, name) +
                          ", [=] [[gnu::always_inline]] (" + parameter + ") mutable -> void ");
  edits.insert_after(kernel.body.last, "); }");
  for (Index index = kernel.body.first; index < kernel.body.last; ++index) {
    if (is_any_of(code[index], {"__func__", "__FUNCTION__"})) edits.replace(index, "polygpu_name");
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

/// Assembly becomes a call that fails to compile if it is ever used. An empty one is only a compiler barrier,
/// and stays.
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

std::string rewritten(const Code& code, const Outline& outline, Options options) {
  Edits edits(code);
  for (Index index = 0; index < code.size(); ++index) {
    if (is_qualifier(code[index])) edits.erase({index, index});
    if (code.reads(index, {"__launch_bounds__", "("})) edits.erase({index, code.partner(index + 1)});
    if (code[index] == "__shared__") edits.replace(index, "thread_local");
    if (is_noinline_qualifier(code, index)) edits.replace(index, "__attribute__((noinline))");
  }
  rewrite_variables(code, outline, options, edits);
  make_room_for_own_warp_size(code, edits);
  const CallGraph calls(code, outline);
  IndexRewriter indices(calls, rewrite_control_flow(calls, edits), edits);
  for (const Function& function : outline.functions) {
    if (function.side == Function::Side::kernel && function.name)
      wrap_kernel(code, function, *function.name, indices.rewrite(function, !options.is_checked), options,
                  edits);
    rewrite_function_body(code, function, edits);
  }
  for (const Launch& launch : outline.launches) {
    const Function* caller = outline.function_around(launch.last);
    rewrite_launch(code, launch, caller != nullptr && caller->side != Function::Side::both, edits);
  }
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
