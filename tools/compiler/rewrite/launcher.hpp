// Runs a compiler's command in steps: it preprocesses, rewrites the result into OBJECT.ii, and compiles that.
// Line markers keep errors and debuggers on the user's own lines.
#pragma once

#include <string>

#include "compiler/os/commands.hpp"

namespace polygpu::rewrite {

/// Like os::run(). The command has -c FILE and -o OBJECT, even if -E asks for the preprocessed text in the
/// object's place. A file without -DPOLYGPU_DEVICE_SOURCE is compiled as it is.
int compile(const os::Command& command, const std::string& log = "");

}  // namespace polygpu::rewrite
