#include "compat/textures/descriptors.hpp"

#include <polygpu/half.hpp>

#include <bit>
#include <cmath>
#include <span>

#include "compat/textures/arrays.hpp"
#include "compat/textures/calls.hpp"

namespace polygpu::port::textures {
namespace {

/// The texels that a texture reads.
struct Image {
  Geometry geometry;
  Format format;
  std::array<Level, max_levels> levels;
  unsigned level_count = 1;
  Format format_of_resource = format;  ///< A view changes only the other.
};

// ---- Resources

unsigned char* aligned_texels(void* memory, [[maybe_unused]] const Format& format) {
#ifdef POLYGPU_PORT_ON_SIM
  constexpr std::size_t alignment = 512;
#else
  const std::size_t alignment = format.texel_bytes;  // ROCm's allocations need not have NVIDIA's.
#endif
  require(memory != nullptr);
  require(reinterpret_cast<std::uintptr_t>(memory) % alignment == 0,
          "the pointer is no multiple of the device's textureAlignment");
  return static_cast<unsigned char*>(memory);
}

Image linear_image(const cudaResourceDesc& resource) {
  const auto& linear = resource.res.linear;
  const Format format = format_of(linear.desc);
  const std::size_t width = linear.sizeInBytes / format.texel_bytes;
  require(width <= max_linear_texels(format),
          "the range is longer than cudaDeviceGetTexture1DLinearMaxWidth allows");
  return {Geometry::linear_memory,
          format,
          {{{aligned_texels(linear.devPtr, format), 0, static_cast<int>(width), 1, 1}}}};
}

Image pitched_image(const cudaResourceDesc& resource) {
  constexpr std::size_t pitch_alignment = 32;
  const auto& rows = resource.res.pitch2D;
  const Format format = format_of(rows.desc);
  const auto& [width, height, pitch] = texture_limits().maxTexture2DLinear;
  require(rows.pitchInBytes % pitch_alignment == 0,
          "the pitch is no multiple of the device's texturePitchAlignment");
  require(std::cmp_less_equal(rows.width, width) && std::cmp_less_equal(rows.height, height) &&
              std::cmp_less_equal(rows.pitchInBytes, pitch),
          "the texture is larger than the device's maxTexture2DLinear");
  unsigned char* const texels = aligned_texels(rows.devPtr, format);
  // No address mode could find a texel in it.
  if (rows.width == 0 || rows.height == 0) return {Geometry::linear_memory, format, {}};
  return {Geometry::plane,
          format,
          {{{texels, rows.pitchInBytes, static_cast<int>(rows.width), static_cast<int>(rows.height), 1}}}};
}

void apply_view(const cudaResourceViewDesc& view, const Array& base, Image& image) {
  image.format = format_of(view.format);
  require(image.format.texel_bytes == base.format.texel_bytes && view.width == base.extent.width &&
              view.height == base.extent.height && view.depth == base.extent.depth,
          "a view has the extent of its array, and texels of the same size");
  require(view.firstMipmapLevel <= view.lastMipmapLevel && view.firstMipmapLevel < image.level_count &&
              (base.is_level || view.lastMipmapLevel == 0),
          "the array lacks the view's levels");
  image.level_count = std::min(view.lastMipmapLevel, image.level_count - 1) - view.firstMipmapLevel + 1;
  std::shift_left(image.levels.begin(), image.levels.end(), view.firstMipmapLevel);

  const bool is_layered = base.has_any(cudaArrayLayered);
  require(view.firstLayer <= view.lastLayer &&
              (is_layered ? view.firstLayer < base.extent.depth : view.lastLayer == 0),
          "the array lacks the view's layers");
  if (!is_layered) return;
  require(image.geometry != Geometry::cube, "views of layered cubemaps are not supported",
          cudaErrorNotSupported);
  for (Level& level : std::span(image.levels).first(image.level_count)) {
    level.texels += level.pitch * level.height * view.firstLayer;
    level.slices =
        static_cast<int>(std::min<unsigned>(view.lastLayer, level.slices - 1) - view.firstLayer + 1);
  }
}

Image array_image(std::span<const cudaArray_t> levels, const cudaResourceViewDesc* view) {
  const Array base = array_of(levels.front());
  Image image{Geometry::plane, base.format, {}, static_cast<unsigned>(levels.size())};
  if (base.has_any(cudaArrayLayered) && base.extent.height == 0) image.geometry = Geometry::row;
  if (base.has_any(cudaArrayCubemap)) image.geometry = Geometry::cube;
  if (base.is_volume()) image.geometry = Geometry::volume;
  std::ranges::transform(levels, image.levels.begin(),
                         [](cudaArray_t level) { return array_of(level).memory; });
  if (view != nullptr) apply_view(*view, base, image);
  return image;
}

/// CUDA ignores the view of anything but an array.
Image image_of(const cudaResourceDesc& resource, const cudaResourceViewDesc* view) {
  if (resource.resType == cudaResourceTypeLinear) return linear_image(resource);
  if (resource.resType == cudaResourceTypePitch2D) return pitched_image(resource);
  if (resource.resType == cudaResourceTypeArray) return array_image({&resource.res.array.array, 1}, view);
  require(resource.resType == cudaResourceTypeMipmappedArray, "the resource's type is unknown");
  const MipmappedArray mipmap = mipmapped_array_of(resource.res.mipmap.mipmap);
  return array_image(std::span(mipmap.levels).first(mipmap.level_count), view);
}

Descriptor descriptor_for(const Image& image) {
  Descriptor descriptor{};
  descriptor.geometry = image.geometry;
  descriptor.encoding = image.format.encoding;
  descriptor.channels = image.format.channels;
  descriptor.texel_bytes = image.format.texel_bytes;
  std::ranges::copy(image.levels, descriptor.levels);
  return descriptor;
}

// ---- Sampling

void require_sampling(const cudaTextureDesc& sampling, const Image& image) {
  const Format& format = image.format_of_resource;
  const bool normalizes = sampling.readMode == cudaReadModeNormalizedFloat;
  require(normalizes || !format.is_normalized, "a normalized kind needs cudaReadModeNormalizedFloat",
          cudaErrorInvalidNormSetting);
  const bool can_filter = format.is_float() || (normalizes && format.is_narrow_integer());
  require(sampling.filterMode != cudaFilterModeLinear ||
              (can_filter && image.format.encoding != Encoding::integer32),
          nullptr, cudaErrorInvalidFilterSetting);
  require(!normalizes || format.is_narrow_integer(), "only integers of 8 and 16 bits can be normalized",
          cudaErrorInvalidNormSetting);
  for (const cudaTextureFilterMode mode : {sampling.filterMode, sampling.mipmapFilterMode})
    require(mode == cudaFilterModePoint || mode == cudaFilterModeLinear, "a filter mode is unknown");
  for (const cudaTextureAddressMode mode : sampling.addressMode)
    require(mode >= cudaAddressModeWrap && mode <= cudaAddressModeBorder, "an address mode is unknown");
  require(sampling.seamlessCubemap == 0 || image.geometry == Geometry::cube,
          "only a cubemap can be seamless");
}

/// CUDA normalizes a view's narrow integers, whatever the read mode, unless its array has such integers too.
Conversion conversion_of(const cudaTextureDesc& sampling, const Image& image, int channel) {
  const Format& format = image.format;
  const bool keeps_integers =
      sampling.readMode != cudaReadModeNormalizedFloat && image.format_of_resource.is_narrow_integer();
  if (keeps_integers || !format.is_narrow_integer()) return Conversion::none;
  const bool is_alpha = channel != 0 && channel == format.channels - 1;
  return sampling.sRGB != 0 && format.encoding == Encoding::uint8 && !is_alpha ? Conversion::srgb
                                                                               : Conversion::normalized;
}

/// NaN counts as 0.
double clamped(double value, double least, double greatest) {
  return std::clamp(std::isnan(value) ? 0 : value, least, greatest);
}

/// The unit keeps four bits more than the integer has, before it scales and rounds a half down.
uint32_t scaled_colour(double colour, int least, int greatest) {
  const double steps = 16.0 * (greatest + 1);
  const double kept = std::trunc(clamped(colour, least, 1) * steps) / steps;
  return static_cast<int>(std::copysign(std::ceil(std::abs(kept) * greatest - 0.5), kept));
}

/// A half is rounded towards zero.
uint32_t half_colour(float colour) {
  Half narrow(colour);
  if (std::abs(static_cast<float>(narrow)) > std::abs(colour)) --narrow.bits;
  return std::bit_cast<uint32_t>(static_cast<float>(narrow));
}

/// A texture of plain integers takes the colour's bits.
uint32_t stored_border(float colour, Encoding encoding, Conversion conversion) {
  if (conversion == Conversion::srgb) {
    const double linear = clamped(colour, 0, 1);
    const double encoded = linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
    return static_cast<uint32_t>(std::lround(encoded * UINT8_MAX));
  }
  const auto bits = std::bit_cast<uint32_t>(colour);
  const bool scales = conversion == Conversion::normalized;
  switch (encoding) {
    case Encoding::uint8: return scales ? scaled_colour(colour, 0, UINT8_MAX) : static_cast<uint8_t>(bits);
    case Encoding::int8: return scales ? scaled_colour(colour, -1, INT8_MAX) : int{static_cast<int8_t>(bits)};
    case Encoding::uint16: return scales ? scaled_colour(colour, 0, UINT16_MAX) : static_cast<uint16_t>(bits);
    case Encoding::int16:
      return scales ? scaled_colour(colour, -1, INT16_MAX) : int{static_cast<int16_t>(bits)};
    case Encoding::float16: return half_colour(colour);
    default: return bits;
  }
}

/// The unit keeps 21 bits of a normalized coordinate's fraction, and up to 23 for a large texture.
int coordinate_steps_for(const Image& image) {
  const Level& base = image.levels[0];
  const int longest =
      std::max({base.width, base.height, image.geometry == Geometry::volume ? base.slices : 1});
  return 1 << (longest <= 8192 ? 21 : longest <= 65536 ? 22 : 23);
}

void set_addressing(Descriptor& texture, const cudaTextureDesc& sampling, const Image& image,
                    bool is_normalized) {
  if (is_normalized || image.geometry == Geometry::cube)
    texture.coordinate_steps = coordinate_steps_for(image);
  std::ranges::transform(sampling.addressMode, texture.address_modes, [&](cudaTextureAddressMode mode) {
    const bool is_heeded = sampling.seamlessCubemap == 0 && (is_normalized || mode == cudaAddressModeBorder);
    return is_heeded ? mode : cudaAddressModeClamp;
  });
  const auto in_256ths = [](float level, double least, double greatest) {
    return static_cast<int>(clamped(level, least, greatest) * whole_weight);
  };
  texture.level_bias = in_256ths(sampling.mipmapLevelBias, -max_levels, max_levels);
  texture.least_level = in_256ths(sampling.minMipmapLevelClamp, 0, image.level_count - 1);
  texture.greatest_level = in_256ths(sampling.maxMipmapLevelClamp, 0, image.level_count - 1);
}

}  // namespace

std::size_t max_linear_texels(const Format& format) {
  return std::min(std::size_t{1} << 30, (std::size_t{1} << 32) / format.texel_bytes);
}

Descriptor texture_descriptor(const cudaResourceDesc& resource, const cudaTextureDesc& sampling,
                              const cudaResourceViewDesc* view) {
  const Image image = image_of(resource, view);
  require_sampling(sampling, image);
  Descriptor texture = descriptor_for(image);
  for (int channel = 0; channel < texture.channels; ++channel) {
    texture.conversions[channel] = conversion_of(sampling, image, channel);
    texture.border[channel] =
        stored_border(sampling.borderColor[channel], texture.encoding, texture.conversions[channel]);
  }
  const bool is_mipmapped = resource.resType == cudaResourceTypeMipmappedArray;
  texture.blends_texels = sampling.filterMode == cudaFilterModeLinear;
  texture.blends_levels = is_mipmapped && sampling.mipmapFilterMode == cudaFilterModeLinear &&
                          texture.encoding != Encoding::integer32;
  texture.blends_faces = sampling.seamlessCubemap != 0;
  set_addressing(texture, sampling, image, sampling.normalizedCoords != 0 || is_mipmapped);
  return texture;
}

Descriptor surface_descriptor(const cudaResourceDesc& resource) {
  require(resource.resType == cudaResourceTypeArray, "a surface's resource must be an array");
  const Array array = array_of(resource.res.array.array);
  const Geometry flat = array.extent.height == 0 ? Geometry::row : Geometry::plane;
  return descriptor_for({array.is_volume() ? Geometry::volume : flat, array.format, {array.memory}});
}

}  // namespace polygpu::port::textures
