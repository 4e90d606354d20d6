// Source for NVRTC and hiprtc is written for a compiler that has no standard library. Ours has included one
// before it. These functions take the preprocessor's output, and keep the number of every line.
#pragma once

#include <string>
#include <string_view>

namespace polygpu::rewrite {

inline constexpr std::string_view own_name_prefix = "polygpu_own_";

/// Puts that prefix before the names that the source declares and the library has too: types such as
/// uint64_t, the namespace std, and on the simulator a variable or a kernel such as index or select.
std::string with_own_library_apart(std::string_view text);

/// Marks each of the source's functions __device__, unless it has a qualifier.
std::string with_device_as_default(std::string_view text);
/// The same for AMD's clang. It has a pragma for that, which must leave the library's headers alone.
std::string with_device_as_default_for_clang(std::string_view text);

}  // namespace polygpu::rewrite
