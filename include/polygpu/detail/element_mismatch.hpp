// Parameter types for overloads that exist only to give a short compiler error, where a call mixes element
// types. Without them the compiler lists every overload, and why each one does not fit.
//
// Such an overload changes no program that is right. Calling it is ill-formed, so `requires { copy(...); }`
// stays false, which a static_assert would spoil. And it loses against every other overload that fits, a
// user's own included, since it converts its arguments and is a template (`template <int = 0>`).
#pragma once

#include <polygpu/detail/region.hpp>

#include <cstdint>

namespace polygpu::detail {

enum class Form : std::uint8_t { range, matrix };

template <class Memory, Form form>
concept HasForm = (form == Form::range && Contiguous<Memory>) ||
                  (form == Form::matrix && requires(Memory& view) { view.leading_dimension(); });

/// Accepts memory of that form, whatever its elements.
template <Form form>
struct AnyElements {
  template <HasForm<form> Memory>
  AnyElements(Memory&&) noexcept {}  // NOLINT(bugprone-forwarding-reference-overload)
};

/// Refuses memory of that form. g++ and clang print the deleted line, and nvcc prints the name of the class.
template <Form form>
struct ElementTypesMustMatch {
  template <HasForm<form> Memory>
  ElementTypesMustMatch(Memory&&) = delete;  // The element types must match, and the destination be writable.
};

}  // namespace polygpu::detail
