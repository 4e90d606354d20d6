// Names the line of the program's source that a call stack has come through. Any thread may call these.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace polygpu::sim {

/// Return addresses, innermost first.
using Frames = std::vector<const void*>;
/// Enough to get from the simulator, through the library, to the program's own call.
inline constexpr std::size_t max_frames = 32;

Frames current_frames();

/// "file:line", for the innermost frame that is neither polygpu's nor the system's, if there is one.
std::string source_line_of(const Frames& frames);

}  // namespace polygpu::sim
