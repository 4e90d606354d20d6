#include "support/settings.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>

#include "common/text.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

constexpr int max_partitions = 64;
constexpr double min_link_seconds = 0.001;
constexpr int max_link_seconds = 86400;

/// A variable's value, trimmed and in lower case. An empty value counts as none.
std::optional<std::string> read_setting(const char* variable) {
  const auto value = text::trim(text::environment(variable).value_or(""));
  if (value.empty()) return std::nullopt;
  return text::lowercase(value);
}

[[noreturn]] void reject_setting(const char* variable, std::string_view allowed) {
  reject(variable, " is '", text::environment(variable).value_or(""), "', but must be ", allowed);
}

/// The place of the variable's value among `names`.
std::optional<std::ptrdiff_t> read_choice(const char* variable,
                                          std::initializer_list<std::string_view> names) {
  const auto value = read_setting(variable);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(names, *value);
  if (found == names.end()) reject_setting(variable, "one of " + text::join(names, ", "));
  return found - names.begin();
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  if (const auto value = read_setting("POLYGPU_PARTITIONS")) {
    settings.partitions = text::to_number<int>(*value).value_or(0);
    if (settings.partitions < 1 || settings.partitions > max_partitions) {
      reject_setting("POLYGPU_PARTITIONS", text::concat("a count from 1 to ", max_partitions));
    }
  }
  if (const auto choice = read_choice("POLYGPU_PEER", {"on", "off", "1", "0", "true", "false"})) {
    settings.peer_access = *choice % 2 == 0;  // The names alternate between yes and no.
  }
  if (const auto value = read_setting("POLYGPU_LINK_TIMEOUT")) {
    const double seconds = text::to_number<double>(*value).value_or(0);
    const bool is_in_range = seconds >= min_link_seconds && seconds <= max_link_seconds;  // NaN is not.
    if (!is_in_range) {
      reject_setting("POLYGPU_LINK_TIMEOUT",
                     text::concat("a number of seconds from ", min_link_seconds, " to ", max_link_seconds));
    }
    settings.link_timeout =
        std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
  }
  if (const auto choice = read_choice("POLYGPU_LOG", {"trace", "debug", "info", "warn", "error", "off"})) {
    settings.log_level = static_cast<LogLevel>(*choice);  // The names are in LogLevel's order.
  }
  return settings;
}

}  // namespace polygpu::detail
