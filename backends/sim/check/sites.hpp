// Places in the program. They are numbers until a report needs their names.
#pragma once

#include <cstdint>
#include <string>

#include "sim/kernel/source_lines.hpp"

namespace polygpu::sim::check {

/// One instruction. 0 is none.
enum class Site : std::uint32_t {};
/// What an access's record has room for. Instructions beyond that many get site 0.
inline constexpr int site_bits = 18;
Site site_at(const void* return_address);

/// A call stack. 0 is none.
enum class Trace : std::uint32_t {};
Trace current_trace();

const SourceLines& lines_at(Site site);
const SourceLines& lines_at(Trace trace);

/// The line that helps most in a report: see source_line_of().
std::string describe(Site site);
std::string describe(Trace trace);

}  // namespace polygpu::sim::check
