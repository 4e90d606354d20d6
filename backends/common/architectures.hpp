// Whether a build's list of architectures, as CMake takes it, has code that a card can run.
#pragma once

#include <optional>
#include <string_view>

#include "common/text.hpp"

namespace polygpu::backend {

/// Machine code runs on later minor versions, and PTX on all later ones, unless a letter ties it down.
inline std::optional<bool> covers_nvidia(std::string_view list, int capability) {
  std::optional<bool> covers = false;
  for (const std::string_view entry : text::split(list, ',')) {
    const std::string_view name = entry.substr(0, entry.find('-'));
    const auto built = text::to_number<int>(name.substr(0, name.find_first_of("af")));
    if (!built) {
      covers.reset();
      continue;
    }
    const bool stays_in_family = entry.ends_with("-real") || name.ends_with('f');
    if (name.ends_with('a') ? *built == capability
                            : *built <= capability && (!stays_in_family || *built / 10 == capability / 10))
      return true;
  }
  return covers;
}

inline std::optional<bool> covers_amd(std::string_view list, std::string_view architecture) {
  std::optional<bool> covers = false;
  for (const std::string_view entry : text::split(list, ',')) {
    if (entry.substr(0, entry.find(':')) == architecture) return true;
    if (!entry.starts_with("gfx") || entry.ends_with("generic")) covers.reset();
  }
  return covers;
}

}  // namespace polygpu::backend
