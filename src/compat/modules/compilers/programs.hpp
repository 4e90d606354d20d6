// What NVRTC's and hiprtc's calls share. Any thread may make them, but as with the vendors' only one at a
// time for one program.
#pragma once

#include <cstddef>
#include <cstdint>

#include "seam/programs.hpp"

namespace polygpu::port::rtc {

enum class Result : std::uint8_t {
#define POLYGPU_RTC_RESULT(name, number) name = number,
#include <polygpu/port/rtc_results.inc>
};

struct ProgramState;
using Handle = ProgramState*;

Result create(Handle* handle, backend::Program::Dialect dialect, const char* source, const char* name,
              int count, const char* const* headers, const char* const* names) noexcept;
Result destroy(Handle* handle) noexcept;
Result add_name_expression(Handle handle, const char* expression) noexcept;
Result compile(Handle handle, int count, const char* const* options) noexcept;
/// The name lasts as long as the program.
Result lowered_name(Handle handle, const char* expression, const char** name) noexcept;

/// One of a program's results, as a call gives it out.
struct Output {
  std::string backend::CompiledProgram::* text;
  /// It always ends in a NUL, but some calls give no bytes at all in place of that alone.
  bool is_ever_empty;
};
Result output_size(Handle handle, Output output, std::size_t* bytes) noexcept;
Result read_output(Handle handle, Output output, char* place) noexcept;

}  // namespace polygpu::port::rtc
