// Writing a program's output so that no partial file is left, even after Ctrl-C.
#pragma once

#include <string>
#include <string_view>

/// The file appears whole or not at all, and an earlier one stays until then. Throws if it cannot be written.
void write_output_file(const std::string& path, std::string_view contents);

/// Makes the signals that would end the program first remove what this and write_npy() have not finished.
/// Signals that are ignored, as under nohup, stay so.
void remove_unfinished_output_on_signals();
