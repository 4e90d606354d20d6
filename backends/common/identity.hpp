#pragma once

#include <span>
#include <string>

namespace polygpu::backend {

/// As nvidia-smi writes it: "GPU-", and then hexadecimal digits in groups of 8, 4, 4, 4 and 12.
inline std::string format_uuid(std::span<const char, 16> bytes) {
  std::string text = "GPU";
  constexpr const char* digits = "0123456789abcdef";
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const bool starts_group = at == 0 || at == 4 || at == 6 || at == 8 || at == 10;
    if (starts_group) text += '-';
    const auto byte = static_cast<unsigned char>(bytes[at]);
    text += digits[byte / 16];
    text += digits[byte % 16];
  }
  return text;
}

}  // namespace polygpu::backend
