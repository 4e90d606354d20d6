// Names the line of the program's source that a call stack has come through. Any thread may call these.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace polygpu::sim {

/// Return addresses, innermost first.
using Frames = std::vector<const void*>;
/// Enough to get from the simulator, through the library or an unoptimized Thrust, to the program's own call.
inline constexpr std::size_t max_frames = 64;
/// Each is "file:line". They are innermost first, with those of inlined functions.
using SourceLines = std::vector<std::string>;

Frames current_frames();

/// They are kept until the process ends.
const SourceLines& source_lines_of(const Frames& frames);

/// The innermost line that is the program's own, and not a library's, if there is one.
std::string source_line_of(const Frames& frames);

/// Whether it is Thrust, CUB or libcu++ that acts there, and no function of the program's that they have
/// called.
bool is_cccls_own(const SourceLines& lines);

}  // namespace polygpu::sim
