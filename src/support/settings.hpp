#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace polygpu::detail {

enum class LogLevel : std::uint8_t { trace, debug, info, warn, error, off };

/// What the POLYGPU_ environment variables ask for.
struct Settings {
  int partitions = 1;
  bool peer_access = true;
  std::chrono::nanoseconds link_timeout = std::chrono::seconds(10);
  LogLevel log_level = LogLevel::warn;

  /// Throws an error that names the variable and lists what is allowed.
  static Settings from_environment();
};

}  // namespace polygpu::detail
