// The vendors' names that carry over.
#pragma once

#include <string>
#include <string_view>

namespace port {

/// Whether our headers have the word, or a table that they are made from.
bool is_declared_by_us(std::string_view word);

/// The names that carry over, as a page of Markdown.
std::string table_of_names();

}  // namespace port
