#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <atomic>
#include <memory>

namespace polygpu::detail {
namespace {

std::atomic<LogLevel> threshold = LogLevel::warn;

// Our own logger, outside spdlog's registry, which may be the host program's.
spdlog::logger& logger() {
  static spdlog::logger& made = []() -> spdlog::logger& {
    auto& fresh = *new spdlog::logger("polygpu", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    fresh.set_pattern("[%T.%e] polygpu %l: %v");
    fresh.set_level(spdlog::level::trace);
    return fresh;
  }();
  return made;
}

}  // namespace

void set_log_level(LogLevel level) noexcept { threshold = level; }

bool is_logged(LogLevel level) noexcept { return level >= threshold.load(std::memory_order_relaxed); }

void write_log(LogLevel level, std::string_view message) {
  static_assert(static_cast<int>(LogLevel::error) == spdlog::level::err);
  logger().log(static_cast<spdlog::level::level_enum>(level),
               spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace polygpu::detail
