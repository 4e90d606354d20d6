#pragma once

#include <polygpu/annotations.hpp>

#include <cstddef>
#include <cstdint>

/// A 3 x 3 binomial blur in whole numbers, so that devices and the host agree exactly. Edges repeat.
struct Blur {
  std::size_t width, height;
  std::size_t channels = 1;

  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t size() const { return width * height * channels; }

  POLYGPU_HOST_DEVICE std::uint8_t operator()(const std::uint8_t* pixels, std::size_t at) const {
    const std::size_t pitch = width * channels;
    const std::size_t left = at % pitch >= channels ? channels : 0;
    const std::size_t right = at % pitch < pitch - channels ? channels : 0;
    const auto along_row = [&](std::size_t centre) {
      return pixels[centre - left] + 2 * pixels[centre] + pixels[centre + right];
    };
    const int sum = along_row(at >= pitch ? at - pitch : at) + 2 * along_row(at) +
                    along_row(at + pitch < size() ? at + pitch : at);
    return static_cast<std::uint8_t>((sum + 8) / 16);
  }

  [[nodiscard]] bool gives(const std::uint8_t* pixels, const std::uint8_t* result) const {
    for (std::size_t at = 0; at < size(); ++at) {
      if (result[at] != (*this)(pixels, at)) return false;
    }
    return true;
  }
};
