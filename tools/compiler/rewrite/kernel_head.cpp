#include "compiler/rewrite/kernel_head.hpp"

#include "compiler/source/parameters.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

std::string expanded_name(const Code& code, Index name, const Parameter& parameter) {
  return std::string(code[name].text) + (parameter.is_pack ? "..." : "");
}

/// `<T, size, More...>` for a template's own parameters, as far as they have names.
std::string own_template_arguments(const Code& code, Span parameters) {
  std::string arguments;
  for (const Parameter& parameter : parameters_in(code, parameters)) {
    if (!parameter.name) break;
    arguments += (arguments.empty() ? "<" : ", ") + expanded_name(code, *parameter.name, parameter);
  }
  return arguments.empty() ? "" : arguments + '>';
}

/// The kernel's type, as its body can spell it. That tells it from its overloads.
std::string own_function_type(const Code& code, const Function& kernel) {
  std::string types;
  for (const Parameter& parameter : parameters_in(code, kernel.parameters)) {
    if (!types.empty()) types += ", ";
    if (!parameter.name) {
      if (code.has(parameter.declaration, "auto")) return "void";  // which no kernel matches
      types += code.spelling(parameter.declaration);
      continue;
    }
    const std::string type = "decltype(" + std::string(code[*parameter.name].text) + ')';
    types += parameter.is_reference ? type : "::polygpu::sim::ByValue<" + type + '>';
    if (parameter.is_pack) types += "...";
  }
  return "void(" + types + ')';
}

/// What two declarations of one kernel share, if they are spelled alike but for their parameters' names and
/// __restrict__.
std::string identity_of(const Code& code, const Function& kernel, Span name) {
  std::string identity = scope_of(code, name.first);
  for (Index index = name.first; index <= name.last; ++index) identity += code[index].text;
  identity += parameter_types(code, kernel.parameters);
  // A bound may use the template's parameters, so their names must be the same.
  if (kernel.template_parameters) identity += own_template_arguments(code, *kernel.template_parameters);
  return identity;
}

std::optional<Span> launch_bounds_of_any_declaration(const Code& code, const Outline& outline,
                                                     const Function& kernel, Span name) {
  if (const auto own = launch_bounds_of(code, kernel)) return own;
  for (const Function& prototype : outline.kernel_prototypes) {
    if (!prototype.name || prototype.head.first > kernel.head.first ||
        code[prototype.name->last] != code[name.last].text)
      continue;
    const auto bounds = launch_bounds_of(code, prototype);
    if (bounds && identity_of(code, prototype, *prototype.name) == identity_of(code, kernel, name))
      return bounds;
  }
  return std::nullopt;
}

/// It stands in the body, where a bound may not be constant: it may use warpSize, or a name that a parameter
/// hides.
std::string thread_bound_argument(const Code& code, std::optional<Span> bounds) {
  if (!bounds) return "::polygpu::sim::no_thread_bound";
  const std::string bound = "::polygpu::sim::thread_bound" + code.spelling({bounds->first + 1, bounds->last});
  return "(__builtin_constant_p(" + bound + ") ? " + bound + " : ::polygpu::sim::no_thread_bound)";
}

}  // namespace

std::optional<Span> launch_bounds_of(const Code& code, const Function& kernel) {
  for (Index index = kernel.head.first; index < kernel.head.last; ++index) {
    if (code.reads(index, {"__launch_bounds__", "("})) return Span{index, code.partner(index + 1)};
  }
  return std::nullopt;
}

std::string kernel_class(const Code& code, const Outline& outline, const Function& kernel, int architecture,
                         const std::vector<std::string>& shared_variables) {
  const bool has_constants = std::ranges::any_of(outline.variables, [&](const Variables& variables) {
    return code.has(variables.specifiers, "__constant__");
  });
  const Span name = kernel.name.value_or(kernel.head);
  std::string arguments =
      thread_bound_argument(code, launch_bounds_of_any_declaration(code, outline, kernel, name));
  arguments += ", " + std::to_string(architecture);
  arguments += has_constants ? ", &::polygpu::sim::constant_bytes_of_file" : ", nullptr";
  for (const std::string& variable : shared_variables) arguments += ", " + variable;
  return "struct polygpu_kernel : ::polygpu::sim::DeclaredKernel<polygpu_kernel, " + arguments +
         "> { static const char* name() { return polygpu_name; } }; using polygpu_type [[maybe_unused]] = " +
         own_function_type(code, kernel) + "; ";
}

std::string kernel_naming_lambda(const Code& code, const Function& kernel) {
  const Span name = kernel.name.value_or(kernel.head);
  const auto hides_name = [&](const Parameter& parameter) {
    return parameter.name && code[*parameter.name] == code[name.first].text;
  };
  std::string self = code.spelling(name);
  if (name.first == name.last || code[name.first + 1] == "<") {
    if (std::ranges::any_of(parameters_in(code, kernel.parameters), hides_name))
      self = "::" + scope_of(code, name.first) + self;
  }
  if (kernel.template_parameters && code[name.last] != ">")
    self += own_template_arguments(code, *kernel.template_parameters);
  const std::string call = "polygpu_use.template operator()<polygpu_type>(" + self + ')';
  return "[](auto polygpu_use) -> decltype(" + call + ") { return " + call + "; }";
}

std::string kernel_arguments(const Code& code, const Function& kernel) {
  std::string addresses;
  for (const Parameter& parameter : parameters_in(code, kernel.parameters)) {
    if (!parameter.name) {
      if (parameter.is_pack) return "{}";  // There is no telling how many they are.
      addresses += "nullptr, ";
      continue;
    }
    // A reference travels as a pointer.
    std::string argument = "::polygpu::sim::argument_at(" + std::string(code[*parameter.name].text) + ')';
    if (parameter.is_reference) argument = "::polygpu::sim::argument_at(" + argument + ')';
    addresses += argument + (parameter.is_pack ? "..., " : ", ");
  }
  return '{' + addresses + '}';
}

std::string kernel_captures(const Code& code, const Function& kernel) {
  std::string captures = "[=";
  for (const Parameter& parameter : parameters_in(code, kernel.parameters)) {
    if (parameter.is_reference && parameter.name && code.has(kernel.body, code[*parameter.name].text))
      captures += ", &" + expanded_name(code, *parameter.name, parameter);
  }
  return captures + ']';
}

}  // namespace polygpu::rewrite
