#include <polygpu/checker.hpp>

#include <array>

namespace polygpu::checker {

std::string_view name_of(Kind kind) noexcept {
  // In the order of Kind.
  constexpr std::array names{"race",          "use-after-free", "out-of-bounds",
                             "uninitialized", "no-peer-access", "wrong-space",
                             "barrier",       "misaligned",     "arithmetic"};
  return static_cast<std::size_t>(kind) < names.size() ? names[static_cast<std::size_t>(kind)] : "";
}

}  // namespace polygpu::checker
