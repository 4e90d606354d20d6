#include "support/settings.hpp"

#include <polygpu/error.hpp>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>

#include "common/text.hpp"

namespace polygpu::detail {
namespace {

constexpr int max_partitions = 64;

/// An empty value counts as none.
std::optional<std::string> read(const char* variable) {
  const auto value = text::trim(text::environment(variable).value_or(""));
  return value.empty() ? std::nullopt : std::optional(text::lowercase(value));
}

[[noreturn]] void refuse_value(const char* variable, std::string_view allowed) {
  throw Error(
      ErrorKind::invalid_argument,
      text::concat(variable, " is '", text::environment(variable).value_or(""), "', but must be ", allowed));
}

/// The place of the variable's value among `names`.
std::optional<std::ptrdiff_t> choose(const char* variable, std::initializer_list<std::string_view> names) {
  const auto value = read(variable);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(names, *value);
  if (found == names.end()) refuse_value(variable, "one of " + text::join(names, ", "));
  return found - names.begin();
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  if (const auto value = read("POLYGPU_PARTITIONS")) {
    settings.partitions = text::to_number<int>(*value).value_or(0);
    if (settings.partitions < 1 || settings.partitions > max_partitions) {
      refuse_value("POLYGPU_PARTITIONS", text::concat("a count from 1 to ", max_partitions));
    }
  }
  if (const auto choice = choose("POLYGPU_PEER", {"on", "off", "1", "0", "true", "false"})) {
    settings.peer_access = *choice % 2 == 0;
  }
  if (const auto choice = choose("POLYGPU_LOG", {"trace", "debug", "info", "warn", "error", "off"})) {
    settings.log_level = static_cast<LogLevel>(*choice);
  }
  return settings;
}

}  // namespace polygpu::detail
