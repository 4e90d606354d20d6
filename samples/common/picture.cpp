#include "picture.hpp"

#include <algorithm>
#include <cctype>
#include <memory>
#include <stdexcept>
#include <string>

#include "common/output_file.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_FAILURE_USERMSG
#include <stb_image.h>
#include <stb_image_write.h>

namespace {

/// A small file can claim a huge picture, so its size is checked before it is decoded.
constexpr std::size_t max_pixels = std::size_t{1} << 28;
constexpr int jpeg_quality = 95;  // of 100

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return extension;
}

bool is_jpeg_name(const std::filesystem::path& path) {
  return extension_of(path) == ".jpg" || extension_of(path) == ".jpeg";
}

}  // namespace

bool is_picture_name(const std::filesystem::path& path) {
  return is_jpeg_name(path) || extension_of(path) == ".png";
}

Picture read_picture(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("it is not a regular file");
  int width = 0, height = 0, channels = 0;
  if (stbi_info(path.c_str(), &width, &height, &channels) != 0 &&
      static_cast<std::size_t>(width) * static_cast<std::size_t>(height) > max_pixels)
    throw std::runtime_error("it has more than 2^28 pixels");
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load(path.c_str(), &width, &height, &channels, 0), stbi_image_free);
  if (!pixels)
    throw std::runtime_error(stbi_failure_reason() != nullptr ? stbi_failure_reason() : "it is damaged");
  Picture picture{.width = static_cast<std::size_t>(width),
                  .height = static_cast<std::size_t>(height),
                  .channels = static_cast<std::size_t>(channels),
                  .bytes = {}};
  picture.bytes.assign(pixels.get(), pixels.get() + picture.width * picture.height * picture.channels);
  return picture;
}

void write_picture(const std::filesystem::path& path, const Picture& picture) {
  std::string encoded;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
  };
  const auto width = static_cast<int>(picture.width);
  const auto height = static_cast<int>(picture.height);
  const auto channels = static_cast<int>(picture.channels);
  const int is_encoded =
      is_jpeg_name(path)
          ? stbi_write_jpg_to_func(append, &encoded, width, height, channels, picture.bytes.data(),
                                   jpeg_quality)
          : stbi_write_png_to_func(append, &encoded, width, height, channels, picture.bytes.data(), 0);
  if (is_encoded == 0) throw std::runtime_error("cannot encode " + path.string());
  write_output_file(path, encoded);
}
