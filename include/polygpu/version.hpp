#pragma once

#include <string_view>

namespace polygpu {

/// The library's version, as "major.minor.patch".
std::string_view version() noexcept;

/// The backend that the library was built for: "cuda", "hip" or "sim".
std::string_view backend_name() noexcept;

}  // namespace polygpu
