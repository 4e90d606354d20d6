#pragma once

#include <span>
#include <string>

namespace polygpu::backend {

/// As nvidia-smi writes it.
inline std::string format_uuid(std::span<const char, 16> bytes) {
  std::string text = "GPU";
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at == 0 || (at >= 4 && at <= 10 && at % 2 == 0)) text += '-';
    for (const int shift : {4, 0})
      text += "0123456789abcdef"[static_cast<unsigned char>(bytes[at]) >> shift & 15];
  }
  return text;
}

}  // namespace polygpu::backend
