// The file that stands for PTX, a cubin or a fatbin away from NVIDIA's GPUs. Programs pass such an image with
// no size, and often keep it as a string, so it is two lines of text:
//
//   // polygpu module VERSION TARGET LENGTH CHECKSUM
//   the code in base 64, of that length
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace polygpu::os {

inline constexpr std::string_view module_image_mark = "// polygpu module ";

struct ModuleImage {
  std::string target;  ///< The package that runs it: sim, check or hip.
  std::string code;    ///< A shared library for the simulator, or AMD's code objects.
};

struct DamagedImage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// It reads no further than the first byte that differs. It is inline because the library for NVIDIA's GPUs
/// calls it, and has none of this folder's sources.
inline bool image_starts_with(const char* image, std::string_view mark) {
  for (const char letter : mark) {
    if (*image++ != letter) return false;
  }
  return true;
}

std::string pack(const ModuleImage& image);
/// For an image that starts with the mark. It reads neither past a NUL, nor past the length that the image
/// gives, and throws DamagedImage.
ModuleImage unpack(const char* image);

}  // namespace polygpu::os
