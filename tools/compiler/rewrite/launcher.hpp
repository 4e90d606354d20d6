// Runs a compiler's command in steps: it preprocesses, rewrites the result into OBJECT.ii, and compiles that.
// Line markers keep errors and debuggers on the user's own lines.
#pragma once

#include <string>
#include <vector>

namespace polygpu::rewrite {

using Command = std::vector<std::string>;

/// These two return the exit status, and append what is printed to the file `log` if one is named. They throw
/// if the command cannot be run. A file without -DPOLYGPU_DEVICE_SOURCE is compiled as it is.
int compile(const Command& command, const std::string& log = "");
int run(Command command, const std::string& log = "");

std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

}  // namespace polygpu::rewrite
