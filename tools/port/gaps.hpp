// Which of the vendors' names and headers do not carry over, by the tables that Tables.cmake writes.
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

/// Where a word that looks like a vendor's is missing, if anywhere. `scope` is the name before its `::`.
std::optional<Gap> gap_of_word(std::string_view word, std::string_view scope = {});
/// The same for what stands between the brackets of an #include.
std::optional<Gap> gap_of_header(std::string_view header);

}  // namespace port
