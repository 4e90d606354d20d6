// Whether a build's list of architectures, as CMake takes it, has code that a card can run.
#pragma once

#include <optional>
#include <string_view>

#include "common/text.hpp"

namespace polygpu::backend {

/// `capability` is 10 * major + minor. An entry such as 80 has PTX, which runs on all later GPUs. One such as
/// 80-real or 100f runs on later minor versions alone, and one such as 90a on that very version. The answer
/// is unknown if nothing matches and an entry is a keyword.
inline std::optional<bool> covers_nvidia(std::string_view list, int capability) {
  std::optional<bool> covers = false;
  for (const std::string_view entry : text::split(list, ',')) {
    const std::string_view name = entry.substr(0, entry.find('-'));
    const auto built = text::to_number<int>(name.substr(0, name.find_first_of("af")));
    if (!built) {
      covers.reset();
      continue;
    }
    const bool needs_same_version = name.ends_with('a');
    const bool needs_same_major = entry.ends_with("-real") || name.ends_with('f');
    if (*built > capability) continue;
    if (needs_same_version && *built != capability) continue;
    if (needs_same_major && *built / 10 != capability / 10) continue;
    return true;
  }
  return covers;
}

/// AMD's code runs on its own architecture alone. The answer is unknown if nothing matches and an entry is a
/// keyword or a generic target.
inline std::optional<bool> covers_amd(std::string_view list, std::string_view architecture) {
  std::optional<bool> covers = false;
  for (const std::string_view entry : text::split(list, ',')) {
    if (entry.substr(0, entry.find(':')) == architecture) return true;
    if (!entry.starts_with("gfx") || entry.ends_with("generic")) covers.reset();
  }
  return covers;
}

}  // namespace polygpu::backend
