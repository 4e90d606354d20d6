// Reads the options of NVRTC and of hiprtc.
#pragma once

#include <array>
#include <span>
#include <stdexcept>

#include "seam/programs.hpp"

namespace polygpu::port::rtc {

/// Those of CUDA 12.0, as 10 * major + minor.
inline constexpr std::array supported_architectures{50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

/// Its text is for the program's log.
struct WrongOption : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// It throws WrongOption.
backend::Program::Options read_options(backend::Program::Dialect dialect, std::span<const char* const> given);

}  // namespace polygpu::port::rtc
