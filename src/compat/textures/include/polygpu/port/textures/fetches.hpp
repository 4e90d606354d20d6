// The kernel language's functions that read a texture object.
#pragma once

#include <polygpu/port/textures/channels.hpp>
#include <polygpu/port/textures/sampling.hpp>

namespace polygpu::port::textures {

/// As on a GPU, nothing is converted: a float takes a word's bits, and a narrow integer its low ones.
template <class T, int Count>
__device__ inline T texel_as(const Texel<Count>& texel) {
  using Channel = typename TexelType<T>::Channel;
  Channel channels[TexelType<T>::count];
  for (int at = 0; at < TexelType<T>::count; ++at) {
    if constexpr (std::is_same<Channel, float>::value) {
      channels[at] = __builtin_bit_cast(float, texel.words[at]);
    } else {
      channels[at] = static_cast<Channel>(texel.words[at]);
    }
  }
  T result;
  __builtin_memcpy(static_cast<void*>(&result), channels, sizeof result);
  return result;
}

template <class T>
struct Fetched : TexelType<T> {
  static_assert(TexelType<T>::count != 0,
                "a texture gives 1, 2 or 4 floats, or integers of at most 32 bits; read halves as floats");
};

template <class T>
__device__ inline T fetch_by_index(cudaTextureObject_t object, int index) {
  const Descriptor& texture = descriptor_of(object);
  const Level& level = texture.levels[0];
  Texel<Fetched<T>::count> texel{};
  if (texture.geometry == Geometry::linear_memory && index >= 0 && index < level.width)
    texel = unfiltered_texel<Fetched<T>::count>(texture, texel_address(texture, level, index, 0, 0));
  return texel_as<T>(texel);
}

template <class T>
__device__ inline T fetch_at_point(cudaTextureObject_t object, const SamplePoint& point, int level = 0) {
  return texel_as<T>(sampled_texel<Fetched<T>::count>(descriptor_of(object), point, level));
}

template <class T>
__device__ inline T fetch_at_level(cudaTextureObject_t object, const SamplePoint& point, float level) {
  return fetch_at_point<T>(object, point, biased_level(descriptor_of(object), level));
}

__device__ inline Gradient gradient_of(float step) { return {step, 0, 0}; }
__device__ inline Gradient gradient_of(float2 step) { return {step.x, step.y, 0}; }
__device__ inline Gradient gradient_of(float4 step) { return {step.x, step.y, step.z}; }

template <class T, class Step>
__device__ inline T fetch_with_steps(cudaTextureObject_t object, const SamplePoint& point, Step across,
                                     Step down) {
  const Descriptor& texture = descriptor_of(object);
  const Direction at{point.x, point.y, point.z};
  return fetch_at_level<T>(object, point,
                           level_of_steps(step_in_texels(texture, at, gradient_of(across)),
                                          step_in_texels(texture, at, gradient_of(down))));
}

}  // namespace polygpu::port::textures

// clang-format off
#define POLYGPU_LIST(...) __VA_ARGS__
#define POLYGPU_POINT(geometry, ...) {polygpu::port::textures::Geometry::geometry, __VA_ARGS__}

/// A fetch that returns its result, and one that stores it.
#define POLYGPU_FETCH(name, parameters, arguments, ...) \
  template <class T> \
  __device__ inline T name(cudaTextureObject_t object, POLYGPU_LIST parameters) { return polygpu::port::textures::__VA_ARGS__; } \
  template <class T> \
  __device__ inline void name(T* result, cudaTextureObject_t object, POLYGPU_LIST parameters) { *result = name<T>(object, POLYGPU_LIST arguments); }

/// The fetches from one kind of texture: from its first level, from a given level, and with gradients.
#define POLYGPU_FETCHES(name, Step, parameters, arguments, point) \
  POLYGPU_FETCH(name, parameters, arguments, fetch_at_point<T>(object, POLYGPU_POINT point)) \
  POLYGPU_FETCH(name##Lod, (POLYGPU_LIST parameters, float level), (POLYGPU_LIST arguments, level), \
                fetch_at_level<T>(object, POLYGPU_POINT point, level)) \
  POLYGPU_FETCH(name##Grad, (POLYGPU_LIST parameters, Step across, Step down), (POLYGPU_LIST arguments, across, down), \
                fetch_with_steps<T>(object, POLYGPU_POINT point, across, down))

// A 1D array is a plane of one row to the unit, so the address mode of y matters to its filter.
POLYGPU_FETCHES(tex1D, float, (float x), (x), (plane, x))
POLYGPU_FETCHES(tex2D, float2, (float x, float y), (x, y), (plane, x, y))
POLYGPU_FETCHES(tex3D, float4, (float x, float y, float z), (x, y, z), (volume, x, y, z))
POLYGPU_FETCHES(tex1DLayered, float, (float x, int layer), (x, layer), (row, x, 0, 0, layer))
POLYGPU_FETCHES(tex2DLayered, float2, (float x, float y, int layer), (x, y, layer), (plane, x, y, 0, layer))
POLYGPU_FETCHES(texCubemap, float4, (float x, float y, float z), (x, y, z), (cube, x, y, z))
POLYGPU_FETCHES(texCubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer), (cube, x, y, z, layer))
POLYGPU_FETCH(tex1Dfetch, (int index), (index), fetch_by_index<T>(object, index))
POLYGPU_FETCH(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel),
              texel_as<T>(gathered_channels(polygpu::port::textures::descriptor_of(object), x, y, channel)))

#undef POLYGPU_FETCHES
#undef POLYGPU_FETCH
#undef POLYGPU_POINT
#undef POLYGPU_LIST
// clang-format on
