// The largest textures and surfaces that polygpu's own take, on the simulator and on AMD GPUs.
#pragma once

#include <polygpu/backend/properties.hpp>

#include <initializer_list>

namespace polygpu::port {

/// They are an H200's.
inline void set_texture_limits(Properties& out) {
  constexpr int side = 32768, layers = 2048;
  const auto set_sizes = [](int* sizes, std::initializer_list<int> values) {
    for (const int value : values) *sizes++ = value;
  };
  out.maxTexture1D = 131072;
  out.maxTexture1DLinear = 1 << 28;
  out.maxTexture1DMipmap = out.maxSurface1D = out.maxTextureCubemap = out.maxSurfaceCubemap = side;
  for (int* sizes : {out.maxTexture2D, out.maxSurface2D}) set_sizes(sizes, {131072, 65536});
  for (int* sizes : {out.maxTexture2DMipmap, out.maxTexture2DGather}) set_sizes(sizes, {side, side});
  set_sizes(out.maxTexture2DLinear, {131072, 65000, 2097120});
  for (int* sizes : {out.maxTexture3D, out.maxSurface3D}) set_sizes(sizes, {16384, 16384, 16384});
  set_sizes(out.maxTexture3DAlt, {8192, 8192, side});
  for (int* sizes : {out.maxTexture1DLayered, out.maxSurface1DLayered}) set_sizes(sizes, {side, layers});
  for (int* sizes : {out.maxTexture2DLayered, out.maxSurface2DLayered})
    set_sizes(sizes, {side, side, layers});
  for (int* sizes : {out.maxTextureCubemapLayered, out.maxSurfaceCubemapLayered})
    set_sizes(sizes, {side, 2046});
}

}  // namespace polygpu::port
