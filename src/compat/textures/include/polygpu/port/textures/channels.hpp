// The types that a texel may have, and their channel descriptors.
#pragma once

#include <polygpu/port/textures/types.hpp>

#include <type_traits>

namespace polygpu::port::textures {

template <class Number, int Count>
struct ChannelsOf {
  using Channel = Number;
  static constexpr int count = Count;
};

/// A type that cannot be a texel has no channels.
template <class T>
struct TexelType : ChannelsOf<char, 0> {};

// clang-format off
#define POLYGPU_TEXEL_TYPES(name, Number) \
  template <> struct TexelType<Number> : ChannelsOf<Number, 1> {}; \
  template <> struct TexelType<name##1> : ChannelsOf<Number, 1> {}; \
  template <> struct TexelType<name##2> : ChannelsOf<Number, 2> {}; \
  template <> struct TexelType<name##4> : ChannelsOf<Number, 4> {};
template <> struct TexelType<char> : ChannelsOf<char, 1> {};
POLYGPU_TEXEL_TYPES(char, signed char)
POLYGPU_TEXEL_TYPES(uchar, unsigned char)
POLYGPU_TEXEL_TYPES(short, short)
POLYGPU_TEXEL_TYPES(ushort, unsigned short)
POLYGPU_TEXEL_TYPES(int, int)
POLYGPU_TEXEL_TYPES(uint, unsigned)
POLYGPU_TEXEL_TYPES(float, float)
#undef POLYGPU_TEXEL_TYPES
// clang-format on

inline cudaChannelFormatDesc equal_channels(int count, int bits, cudaChannelFormatKind kind) {
  return {count > 0 ? bits : 0, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

/// The channels that a kind such as cudaChannelFormatKindSignedNormalized8X2 names. Other kinds get none.
cudaChannelFormatDesc channels_named_by(cudaChannelFormatKind kind);

}  // namespace polygpu::port::textures

static inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                          cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Texel = polygpu::port::textures::TexelType<T>;
  using Channel = typename Texel::Channel;
  auto kind = std::is_signed<Channel>::value ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  if (std::is_floating_point<Channel>::value) kind = cudaChannelFormatKindFloat;
  if (Texel::count == 0) kind = cudaChannelFormatKindNone;
  return polygpu::port::textures::equal_channels(Texel::count, 8 * sizeof(Channel), kind);
}

template <cudaChannelFormatKind Kind>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return polygpu::port::textures::channels_named_by(Kind);
}

// clang-format off
static inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
static inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
static inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
static inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }
// clang-format on
