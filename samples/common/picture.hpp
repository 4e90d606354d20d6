// PNG and JPEG files, through stb.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 0;
  std::vector<std::uint8_t> bytes;  ///< Row by row, with a pixel's channels together.
};

/// Throws with the cause. Deeper pictures are reduced to 8 bits.
Picture read_picture(const std::filesystem::path& path);
/// As JPEG if the extension says so, and otherwise as PNG. The file appears whole or not at all.
void write_picture(const std::filesystem::path& path, const Picture& picture);

bool is_picture_name(const std::filesystem::path& path);
