// How compilers cut text into arguments, and how arguments are written back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/driver/request.hpp"

namespace polygpu::driver {

/// Cuts at white space, and heeds quotes and backslashes, as a shell does. Nothing is expanded.
Command shell_words(std::string_view text);
/// One line, from which a shell would get the words back.
std::string shell_line(const Command& words);

/// Cuts at commas, as nvcc does, but for those in double quotes or after a backslash.
Command comma_list(std::string_view text);

/// The words of an environment variable, if it is set.
Command words_of_variable(const char* name);

/// Files of options may name others, down to this depth. It is there to end a circle.
inline constexpr int deepest_options_file = 15;
Command words_of_options_file(const std::string& path, int depth);

/// What C++ and C compilers take the file for, by its extension.
std::optional<Language> language_of(const std::string& path);

}  // namespace polygpu::driver
