// Reading texels and blending them. The arithmetic is that of an H200's texture unit, as its results show it.
#pragma once

#include <polygpu/half.hpp>
#include <polygpu/port/textures/descriptor.hpp>

namespace polygpu::port::textures {

/// Each word holds the bits of a float, or an integer.
template <int Count>
struct Texel {
  uint32_t words[Count];
};

// The fields of a float.
inline constexpr int float_fraction_bits = 23;
inline constexpr uint32_t float_sign = 0x80000000U;

__device__ inline const Descriptor& descriptor_of(unsigned long long object) {
  return *reinterpret_cast<const Descriptor*>(object);  // NOLINT(performance-no-int-to-ptr)
}

__device__ inline unsigned char* row_address(const Level& level, int y, int slice) {
  return level.texels + (static_cast<std::size_t>(slice) * level.height + y) * level.pitch;
}

/// Null stands for the border. A narrow integer is widened, and a half becomes a float.
__device__ inline uint32_t stored_channel(const Descriptor& texture, const void* texel, int channel) {
  if (texel == nullptr) return texture.border[channel];
  switch (texture.encoding) {
    case Encoding::uint8: return static_cast<const uint8_t*>(texel)[channel];
    case Encoding::int8: return static_cast<uint32_t>(int{static_cast<const int8_t*>(texel)[channel]});
    case Encoding::uint16: return static_cast<const uint16_t*>(texel)[channel];
    case Encoding::int16: return static_cast<uint32_t>(int{static_cast<const int16_t*>(texel)[channel]});
    case Encoding::float16:
      return __builtin_bit_cast(uint32_t, static_cast<float>(static_cast<const Half*>(texel)[channel]));
    default: return static_cast<const uint32_t*>(texel)[channel];
  }
}

/// Halfway cases go away from zero.
__device__ inline float rounded_to_bits(double value, int significant_bits) {
  const uint64_t last_place = uint64_t{1} << (53 - significant_bits);
  const uint64_t bits = (__builtin_bit_cast(uint64_t, value) + last_place / 2) & ~(last_place - 1);
  return static_cast<float>(__builtin_bit_cast(double, bits));
}

/// The unit's table has 8 significant bits, and none below 2^-14.
__device__ inline uint32_t linear_from_srgb(uint32_t stored) {
  const float encoded = static_cast<float>(stored) / 255;
  const float exact = encoded <= 0.04045F ? encoded / 12.92F : powf((encoded + 0.055F) / 1.055F, 2.4F);
  return __builtin_bit_cast(
      uint32_t, exact < 0x1p-6F ? __builtin_rintf(exact * 0x1p14F) * 0x1p-14F : rounded_to_bits(exact, 8));
}

/// A float from -1 or 0 to 1.
__device__ inline uint32_t normalized_integer(int value, Encoding encoding) {
  const float greatest = encoding == Encoding::uint8    ? UINT8_MAX
                         : encoding == Encoding::int8   ? INT8_MAX
                         : encoding == Encoding::uint16 ? UINT16_MAX
                                                        : INT16_MAX;
  const float quotient = static_cast<float>(value) / greatest;
  return __builtin_bit_cast(uint32_t, quotient < -1 ? -1.0F : quotient);
}

/// The channels that the texture lacks are 0.
template <int Count>
__device__ inline Texel<Count> unfiltered_texel(const Descriptor& texture, const void* texel, int first = 0) {
  Texel<Count> result{};
  for (int at = 0; at < Count && first + at < texture.channels; ++at) {
    uint32_t word = stored_channel(texture, texel, first + at);
    const Conversion conversion = texture.conversions[first + at];
    if (conversion == Conversion::normalized)
      word = normalized_integer(static_cast<int>(word), texture.encoding);
    if (conversion == Conversion::srgb) word = linear_from_srgb(word);
    result.words[at] = word;
  }
  return result;
}

/// The 2 by 2 texels round a point of one slice.
struct Footprint {
  const void* texels[4];
  int weights[4];
};

/// The unit aligns a footprint's floats to the largest, and drops what then lies beyond `kept_bits`.
__device__ inline double aligned_sum(const uint32_t (&floats)[4], const int (&weights)[4], int kept_bits,
                                     int least_exponent) {
  int exponents[4];
  int largest = least_exponent;
  for (int tap = 0; tap < 4; ++tap) {
    exponents[tap] = static_cast<int>((floats[tap] & ~float_sign) >> float_fraction_bits);
    if (exponents[tap] > largest) largest = exponents[tap];
  }
  double sum = -0.0;
  for (int tap = 0; tap < 4; ++tap) {
    const int dropped = float_fraction_bits + 1 - kept_bits + largest - exponents[tap];
    uint32_t kept =
        dropped > 0 && dropped <= float_fraction_bits ? floats[tap] >> dropped << dropped : floats[tap];
    if (dropped > float_fraction_bits || exponents[tap] == 0) kept &= float_sign;
    if (weights[tap] != 0) sum += static_cast<double>(__builtin_bit_cast(float, kept)) * weights[tap];
  }
  return sum;
}

__device__ inline bool blends_as_integer(const Descriptor& texture, int channel) {
  return texture.encoding < Encoding::integer32 && texture.conversions[channel] != Conversion::srgb;
}

/// One channel of the texels, times their weights. A texel with no weight is not read.
__device__ inline double weighted_channel(const Descriptor& texture, const Footprint& footprint,
                                          int channel) {
  constexpr int least_half_exponent = 113;  // as a float has it
  const Conversion conversion = texture.conversions[channel];
  const bool is_integer = blends_as_integer(texture, channel);
  uint32_t words[4] = {};
  int integer_sum = 0;
  for (int tap = 0; tap < 4; ++tap) {
    if (footprint.weights[tap] == 0) continue;
    words[tap] = stored_channel(texture, footprint.texels[tap], channel);
    if (is_integer) integer_sum += static_cast<int>(words[tap]) * footprint.weights[tap];
    if (conversion == Conversion::srgb) words[tap] = linear_from_srgb(words[tap]);
  }
  if (is_integer) return integer_sum;
  const bool is_half = texture.encoding == Encoding::float16;
  const int kept_bits = conversion == Conversion::srgb ? 8 : is_half ? 15 : 28;
  return aligned_sum(words, footprint.weights, kept_bits, is_half ? least_half_exponent : 0);
}

/// Those that are normalized have 16 bits once they are blended, whether the texture's have 8 or 16.
__device__ inline uint32_t blended_integer(int sum, Encoding encoding, Conversion conversion) {
  if (conversion == Conversion::none) return static_cast<uint32_t>((sum + whole_weight / 2) >> fraction_bits);
  constexpr int repeat_byte = 0x101;
  if (encoding == Encoding::int8)
    return normalized_integer(sum + (((sum >> 4) * repeat_byte + 1024) >> 11), Encoding::int16);
  if (encoding == Encoding::uint8) sum *= repeat_byte;
  return normalized_integer((sum + whole_weight / 2) >> fraction_bits,
                            encoding == Encoding::int16 ? Encoding::int16 : Encoding::uint16);
}

/// The result of a filter, from the sum of its weighted channels.
__device__ inline uint32_t blended_channel(const Descriptor& texture, double sum, int channel) {
  if (blends_as_integer(texture, channel))
    return blended_integer(static_cast<int>(sum), texture.encoding, texture.conversions[channel]);
  const bool is_float = texture.encoding == Encoding::float32;
  const double mean = sum / whole_weight;
  if (mean != mean) return is_float ? 0x7fffffffU : 0x7fffe000U;  // NOLINT(misc-redundant-expression)
  float result = rounded_to_bits(mean, is_float ? 24 : 11);
  // A half may be subnormal, but not a float.
  if (!is_float && __builtin_fabs(mean) < 0x1p-14)
    result = static_cast<float>(__builtin_round(mean * 0x1p24)) * 0x1p-24F;
  const auto word = __builtin_bit_cast(uint32_t, result);
  return __builtin_fabsf(result) < 0x1p-126F ? word & float_sign : word;
}

}  // namespace polygpu::port::textures
