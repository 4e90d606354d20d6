// Logging to stderr. spdlog stays behind this header: it is slow to compile, and nvcc cannot compile it at
// all.
#pragma once

#include <string_view>

#include "common/text.hpp"
#include "support/settings.hpp"

namespace polygpu::detail {

void set_log_level(LogLevel level) noexcept;
bool is_logged(LogLevel level) noexcept;
void write_log(LogLevel level, std::string_view message);

template <class... Parts>
void log(LogLevel level, const Parts&... parts) {
  if (is_logged(level)) write_log(level, text::concat(parts...));
}

}  // namespace polygpu::detail
