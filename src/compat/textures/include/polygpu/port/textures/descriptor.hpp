// What a kernel knows of a texture or a surface. The object is the address of a Descriptor in device memory,
// which the library writes once.
#pragma once

#include <polygpu/port/textures/types.hpp>

namespace polygpu::port::textures {

/// Positions between texels and between levels, and a filter's weights, count in 256ths.
inline constexpr int fraction_bits = 8;
inline constexpr int whole_weight = 1 << fraction_bits;

inline constexpr int max_levels = 16;
inline constexpr int cube_faces = 6;

/// A fetch that is meant for another geometry than its object's gives zeros, as on NVIDIA's GPUs.
enum class Geometry : uint8_t { linear_memory, row, plane, volume, cube };

/// How a channel is stored.
enum class Encoding : uint8_t { uint8, int8, uint16, int16, integer32, float16, float32 };

/// What a fetch makes of a channel.
enum class Conversion : uint8_t { none, normalized, srgb };

/// One image of a mipmap. Its slices are a volume's planes, or else its layers and faces.
struct Level {
  unsigned char* texels;
  std::size_t pitch;
  int width, height, slices;
};

struct Descriptor {
  Geometry geometry;
  Encoding encoding;
  int channels;
  int texel_bytes;

  // Surfaces use none of these, and only the first level.
  Conversion conversions[4];
  uint32_t border[4];  ///< As the channels would store it.
  cudaTextureAddressMode address_modes[3];
  bool blends_texels, blends_levels, blends_faces;
  /// A normalized coordinate is cut to a multiple of one over this. It is 0 if coordinates count texels.
  int coordinate_steps;
  int level_bias, least_level, greatest_level;  ///< In 256ths.

  Level levels[max_levels];
};

}  // namespace polygpu::port::textures
