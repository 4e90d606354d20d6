#pragma once

#include <cstdint>
#include <string_view>

namespace polygpu::detail {

enum class ImageVendor : std::uint8_t { nvidia, amd };

/// The vendors' loaders take no size, and would read past the end of an image that is cut off. So this throws
/// unless `image` is whole, and of a known kind. `name` is for the message.
ImageVendor check_image(std::string_view image, std::string_view name);

}  // namespace polygpu::detail
