#include "compat/textures/formats.hpp"

#include <array>
#include <span>

#include "compat/textures/calls.hpp"

namespace polygpu::port::textures {
namespace {

struct ChannelType {
  cudaChannelFormatKind kind;
  int bits;
  Encoding encoding;
};

constexpr ChannelType uint8_type{cudaChannelFormatKindUnsigned, 8, Encoding::uint8};
constexpr ChannelType int8_type{cudaChannelFormatKindSigned, 8, Encoding::int8};
constexpr ChannelType uint16_type{cudaChannelFormatKindUnsigned, 16, Encoding::uint16};
constexpr ChannelType int16_type{cudaChannelFormatKindSigned, 16, Encoding::int16};

// CUDA's enumerations have 1, 2 and 4 channels of each type in turn. These are in the order of
// cudaResourceViewFormat, and of the normalized kinds.
constexpr std::array channel_types{uint8_type,
                                   int8_type,
                                   uint16_type,
                                   int16_type,
                                   ChannelType{cudaChannelFormatKindUnsigned, 32, Encoding::integer32},
                                   ChannelType{cudaChannelFormatKindSigned, 32, Encoding::integer32},
                                   ChannelType{cudaChannelFormatKindFloat, 16, Encoding::float16},
                                   ChannelType{cudaChannelFormatKindFloat, 32, Encoding::float32}};
constexpr std::array normalized_types{uint8_type, uint16_type, int8_type, int16_type};

constexpr const char* not_supported = "block-compressed and video formats are not supported";

Format listed_format(std::span<const ChannelType> types, int place, bool is_normalized) {
  const ChannelType& type = types[static_cast<std::size_t>(place / 3)];
  const int channels = 1 << place % 3;
  return {type.encoding, channels, channels * type.bits / 8, is_normalized};
}

bool is_normalized_kind(cudaChannelFormatKind kind) {
  return kind >= cudaChannelFormatKindUnsignedNormalized8X1 &&
         kind <= cudaChannelFormatKindSignedNormalized16X4;
}

Format normalized_format(cudaChannelFormatKind kind) {
  return listed_format(normalized_types, kind - cudaChannelFormatKindUnsignedNormalized8X1, true);
}

bool has_bits_of(const cudaChannelFormatDesc& given, const Format& format) {
  const auto wanted = equal_channels(format.channels, 8 * format.texel_bytes / format.channels, given.f);
  return given.x == wanted.x && given.y == wanted.y && given.z == wanted.z && given.w == wanted.w;
}

}  // namespace

cudaChannelFormatDesc channels_named_by(cudaChannelFormatKind kind) {
  if (!is_normalized_kind(kind))
    return {0, 0, 0, 0, kind > cudaChannelFormatKindNone ? kind : cudaChannelFormatKindNone};
  const Format format = normalized_format(kind);
  return equal_channels(format.channels, 8 * format.texel_bytes / format.channels, kind);
}

Format format_of(const cudaChannelFormatDesc& channels) {
  if (is_normalized_kind(channels.f)) {
    const Format format = normalized_format(channels.f);
    require(has_bits_of(channels, format), "the channels are not those that their kind names",
            cudaErrorInvalidChannelDescriptor);
    return format;
  }
  require(channels.f <= cudaChannelFormatKindNone, not_supported, cudaErrorNotSupported);
  for (int place = 0; place < 3 * std::ssize(channel_types); ++place) {
    const Format format = listed_format(channel_types, place, false);
    if (channel_types.at(place / 3).kind == channels.f && has_bits_of(channels, format)) return format;
  }
  throw Failure{cudaErrorInvalidChannelDescriptor,
                "a texel has 1, 2 or 4 equal channels: integers of 8, 16 or 32 bits, halves or floats"};
}

Format format_of(cudaResourceViewFormat view) {
  require(view > cudaResViewFormatNone && view <= cudaResViewFormatUnsignedBlockCompressed7,
          "the view has no format");
  require(view <= cudaResViewFormatFloat4, not_supported, cudaErrorNotSupported);
  return listed_format(channel_types, view - cudaResViewFormatUnsignedChar1, false);
}

}  // namespace polygpu::port::textures
