// What polygpu knows of the vendors' names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "finding.hpp"

namespace port {

/// Something that does not carry over: the backends that lack it, and the words for the finding.
struct Gap {
  Targets targets;
  std::string what;
};

/// Where a word that looks like a vendor's is missing, if anywhere.
std::optional<Gap> gap_of_word(std::string_view word);
/// The same for what stands between the brackets of an #include.
std::optional<Gap> gap_of_header(std::string_view header);

/// The names that carry over, as a page of Markdown.
std::string table_of_names();

}  // namespace port
