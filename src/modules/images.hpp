#pragma once

#include <cstdint>
#include <string_view>

namespace polygpu::detail {

enum class ImageVendor : std::uint8_t { nvidia, amd, polygpu };

/// The vendors' loaders take no size, and would read past the end of an image that is cut off. So this throws
/// unless `image` is whole, and of a known kind. `name` is for the message.
ImageVendor check_image(std::string_view image, std::string_view name);

enum class ImageFormat : std::uint8_t { unknown, ptx, nvidia_code, amd_code, polygpu };

/// For an image that comes with no size, and so has to be taken for whole.
ImageFormat format_of(const char* image);

}  // namespace polygpu::detail
