// The value of an #if, where not all its macros are known.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "compiler/source/code.hpp"

namespace port {

/// Empty if it cannot be told.
using Value = std::optional<std::int64_t>;

struct Macro {
  std::optional<bool> is_defined{};
  Value value{};
};

inline constexpr Macro undefined_macro{false, 0};

struct Macros {
  std::function<Macro(std::string_view name)> find;
  std::function<std::optional<bool>(std::string_view header)> has_include;
};

/// Of the directive's tokens from `first` on. A malformed expression has no value.
Value value_of(const polygpu::source::Code& directive, polygpu::source::Index first, const Macros& macros);

}  // namespace port
