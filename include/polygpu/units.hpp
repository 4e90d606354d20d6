#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace polygpu {

/// Writes a size for people to read, such as "512 B" or "1.5 GiB".
std::string format_bytes(std::size_t bytes);

/// Reads "4096", "512MiB" or "1.5G" (powers of 1024), or "2GB" (powers of 1000). Throws on anything else.
std::size_t parse_bytes(std::string_view text);

}  // namespace polygpu
