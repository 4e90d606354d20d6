// From a fetch's coordinates to texels, faces and levels, with the roundings of an H200's texture unit.
#pragma once

#include <polygpu/port/textures/texels.hpp>

namespace polygpu::port::textures {

/// NaN counts as 0.
__device__ inline double within_range(double value, double least, double greatest) {
  if (value >= least && value <= greatest) return value;
  return value < least ? least : value > greatest ? greatest : 0;
}

/// Far quicker than floor() on a CPU without SSE 4.1.
__device__ inline int integer_below(double value) {
  const int truncated = static_cast<int>(value);
  return truncated - (truncated > value ? 1 : 0);
}

// ---- One axis

/// In texels. With the modes that repeat the texture, it is within one period.
__device__ inline double texel_position(const Descriptor& texture, int axis, float coordinate, int size) {
  if (__builtin_fabsf(coordinate) < 0x1p-126F) coordinate = 0;
  if (texture.coordinate_steps == 0) return within_range(coordinate, -1, size + 1);
  const cudaTextureAddressMode mode = texture.address_modes[axis];
  const int periods = mode == cudaAddressModeWrap ? 1 : mode == cudaAddressModeMirror ? 2 : 0;
  const double limit = periods != 0 ? 0x1p30 : 2;
  auto steps = static_cast<int64_t>(
      __builtin_floor(within_range(coordinate, -limit, limit) * texture.coordinate_steps));
  if (periods != 0) steps &= periods * texture.coordinate_steps - 1;
  return static_cast<double>(steps * size) / texture.coordinate_steps;
}

/// The texel that an index stands for, or -1 for the border.
__device__ inline int addressed_index(const Descriptor& texture, int axis, int index, int size) {
  if (index >= 0 && index < size) return index;
  const cudaTextureAddressMode mode = texture.address_modes[axis];
  if (mode == cudaAddressModeBorder) return -1;
  if (mode == cudaAddressModeWrap) return index < 0 ? size - 1 : 0;
  if (index < 0) return 0;
  if (mode == cudaAddressModeClamp) return size - 1;
  return index < 2 * size ? 2 * size - 1 - index : 0;
}

/// A place between the centres of two texels, or between two levels.
struct Between {
  int first;
  int fraction;  ///< The weight of the one after it.
};

__device__ inline Between split_fraction(int in_256ths) {
  return {in_256ths >> fraction_bits, in_256ths & (whole_weight - 1)};
}

__device__ inline Between between_texels(const Descriptor& texture, int axis, float coordinate, int size) {
  return split_fraction(
      integer_below((texel_position(texture, axis, coordinate, size) - 0.5) * whole_weight + 0.5));
}

/// A filter clamps the position, and not only the indices. That changes how its weights are rounded.
__device__ inline Between filter_position(const Descriptor& texture, int axis, float coordinate, int size) {
  const Between place = between_texels(texture, axis, coordinate, size);
  if (texture.address_modes[axis] != cudaAddressModeClamp || texture.blends_faces) return place;
  if (place.first < 0) return {0, 0};
  return place.first < size - 1 ? place : Between{size - 1, 0};
}

__device__ inline int nearest_index(const Descriptor& texture, int axis, float coordinate, int size) {
  return addressed_index(texture, axis, integer_below(texel_position(texture, axis, coordinate, size)), size);
}

// ---- Cubemaps

struct Direction {
  double x, y, z;
};

/// The faces are +x, -x, +y, -y, +z and -z. On each, `s` and `t` go from -1 to 1.
struct FacePoint {
  int face;
  double s, t;
};

__device__ inline double major_length(Direction d) {
  return __builtin_fmax(__builtin_fabs(d.x), __builtin_fmax(__builtin_fabs(d.y), __builtin_fabs(d.z)));
}

__device__ inline FacePoint point_on_face(Direction d) {
  const double major = major_length(d);
  if (major == 0) return {4, 0, 0};
  const double x = d.x / major, y = d.y / major, z = d.z / major;
  if (__builtin_fabs(z) == 1) return z > 0 ? FacePoint{4, x, -y} : FacePoint{5, -x, -y};
  if (__builtin_fabs(y) == 1) return y > 0 ? FacePoint{2, x, z} : FacePoint{3, x, -z};
  return x > 0 ? FacePoint{0, -z, -y} : FacePoint{1, z, -y};
}

__device__ inline Direction direction_to(FacePoint point) {
  switch (point.face) {
    case 0: return {1, -point.t, -point.s};
    case 1: return {-1, -point.t, point.s};
    case 2: return {point.s, 1, point.t};
    case 3: return {point.s, -1, -point.t};
    case 4: return {point.s, -point.t, 1};
    default: return {-point.s, -point.t, -1};
  }
}

// ---- Levels of detail

/// A step from one pixel to the next, in the coordinates of a fetch or in texels.
struct Gradient {
  float x, y, z;
};

/// The unit takes no square root.
__device__ inline float rough_length(float x, float y, float z) {
  const float a = __builtin_fabsf(x), b = __builtin_fabsf(y), c = __builtin_fabsf(z);
  const float longest = __builtin_fmaxf(a, __builtin_fmaxf(b, c));
  const float shortest = __builtin_fminf(a, __builtin_fminf(b, c));
  const float middle = __builtin_fmaxf(__builtin_fminf(a, b), __builtin_fminf(__builtin_fmaxf(a, b), c));
  return longest + middle * 11 / 32 + shortest / 4;
}

/// The level at which the longest of the two steps and their diagonals is one texel.
__device__ inline float level_of_steps(Gradient a, Gradient b) {
  const float sides = __builtin_fmaxf(rough_length(a.x, a.y, a.z), rough_length(b.x, b.y, b.z));
  const float diagonals = __builtin_fmaxf(rough_length(a.x + b.x, a.y + b.y, a.z + b.z),
                                          rough_length(a.x - b.x, a.y - b.y, a.z - b.z));
  return log2f(__builtin_fmaxf(sides, diagonals * 11 / 16));
}

/// In texels of the first level. `at` matters only on a cube, where a step turns a direction.
__device__ inline Gradient step_in_texels(const Descriptor& texture, Direction at, Gradient step) {
  const Level& base = texture.levels[0];
  const auto width = static_cast<float>(base.width);
  if (texture.geometry != Geometry::cube)
    return {step.x * width, step.y * static_cast<float>(base.height),
            step.z * static_cast<float>(base.slices)};
  const Direction next{at.x + step.x, at.y + step.y, at.z + step.z};
  const double before = width / 2 / major_length(at), after = width / 2 / major_length(next);
  return {static_cast<float>(next.x * after - at.x * before),
          static_cast<float>(next.y * after - at.y * before),
          static_cast<float>(next.z * after - at.z * before)};
}

/// In 256ths, with the texture's bias.
__device__ inline int biased_level(const Descriptor& texture, float level) {
  return static_cast<int>(within_range(level, -128, 128) * whole_weight) + texture.level_bias;
}

__device__ inline Between between_levels(const Descriptor& texture, int level) {
  if (level > texture.greatest_level) level = texture.greatest_level;
  if (level < texture.least_level) level = texture.least_level;
  if (texture.blends_levels) return split_fraction(level);
  return {(level + whole_weight / 2) >> fraction_bits, 0};
}

}  // namespace polygpu::port::textures
