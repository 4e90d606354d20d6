#pragma once

#include <polygpu/annotations.hpp>

#include <cstddef>
#include <cstdint>

/// A 3 x 3 binomial blur in whole numbers, so that devices and the host agree exactly. Edges repeat.
struct Blur {
  std::size_t width, height;
  std::size_t channels = 1;

  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t size() const { return width * height * channels; }

  /// The blurred value of byte `at`. The weights are 1 2 1, along the rows and then across them.
  POLYGPU_HOST_DEVICE std::uint8_t operator()(const std::uint8_t* pixels, std::size_t at) const {
    const std::size_t pitch = width * channels;
    // How far away the neighbours are: 0 at an edge.
    const std::size_t left = at % pitch >= channels ? channels : 0;
    const std::size_t right = at % pitch < pitch - channels ? channels : 0;
    const auto along_row = [&](std::size_t centre) {
      return pixels[centre - left] + 2 * pixels[centre] + pixels[centre + right];
    };
    const std::size_t above = at >= pitch ? at - pitch : at;
    const std::size_t below = at + pitch < size() ? at + pitch : at;
    const int sum = along_row(above) + 2 * along_row(at) + along_row(below);
    constexpr int total_weight = 16;
    return static_cast<std::uint8_t>((sum + total_weight / 2) / total_weight);
  }

  /// Whether `result` is what the CPU makes of `pixels`.
  [[nodiscard]] bool matches_cpu(const std::uint8_t* pixels, const std::uint8_t* result) const {
    for (std::size_t at = 0; at < size(); ++at) {
      if (result[at] != (*this)(pixels, at)) return false;
    }
    return true;
  }
};
