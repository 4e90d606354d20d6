// The seven-point Laplacian on a cube with zeros around it: by hand, with the library, and on the host.
#pragma once

#include <polygpu/kernel.hpp>

#include <cstddef>
#include <vector>

#include "raw_launch.hpp"

namespace bench {

template <class T>
POLYGPU_HOST_DEVICE T laplacian(T centre, T front, T back, T up, T down, T left, T right) {
  return 6 * centre - (front + back + up + down + left + right);
}

POLYGPU_DEVICE inline float laplacian(const polygpu::Around<float, 3>& at) {
  return laplacian(at(0, 0, 0), at(-1, 0, 0), at(1, 0, 0), at(0, -1, 0), at(0, 1, 0), at(0, 0, -1),
                   at(0, 0, 1));
}

template <class T>
void apply_laplacian(const std::vector<T>& in, std::vector<T>& out, std::size_t side) {
  const std::size_t plane = side * side;
  for (std::size_t line = 0, i = 0; line < plane; ++line) {
    const std::size_t z = line / side;
    const std::size_t y = line % side;
    for (std::size_t x = 0; x < side; ++x, ++i) {
      out[i] = laplacian<T>(in[i], z > 0 ? in[i - plane] : 0, z + 1 < side ? in[i + plane] : 0,
                            y > 0 ? in[i - side] : 0, y + 1 < side ? in[i + side] : 0, x > 0 ? in[i - 1] : 0,
                            x + 1 < side ? in[i + 1] : 0);
    }
  }
}

namespace raw {

/// Describes some planes of the cube. The one before and the one after them are null at the cube's ends.
struct Planes {
  const float* before;
  const float* after;
  int count;
  int side;
};

inline constexpr unsigned march_columns = 32;
inline constexpr unsigned march_rows = 8;

inline polygpu::Extent march_grid(const Planes& planes, int depth) {
  const auto side = static_cast<std::size_t>(planes.side);
  return {polygpu::divide_up(side / 4, march_columns), polygpu::divide_up(side, march_rows),
          planes.count / depth};
}

/// A thread marches four columns through `depth` planes, and keeps the planes before and after in registers.
/// Returns the sum of input times output over its points.
template <int depth>
POLYGPU_DEVICE float march(const Planes& planes, const float* __restrict__ in, float* __restrict__ out) {
  const int side = planes.side;
  const auto x = static_cast<int>(blockIdx.x * march_columns + threadIdx.x) * 4;
  const auto y = static_cast<int>(blockIdx.y * march_rows + threadIdx.y);
  const auto first = static_cast<int>(blockIdx.z) * depth;
  if (x >= side || y >= side) return 0;
  const int plane = side * side;
  const int in_plane = y * side + x;
  const auto load = [](const float* from) { return *reinterpret_cast<const Four*>(from); };
  const auto load_plane = [&](int z) {
    if (z >= 0 && z < planes.count) return load(in + (z * plane + in_plane));
    const float* other = z < 0 ? planes.before : planes.after;
    return other != nullptr ? load(other + in_plane) : Four{};
  };
  Four front = load_plane(first - 1);
  Four here = load(in + (first * plane + in_plane));
  float dot = 0;
  POLYGPU_UNROLL
  for (int step = 0; step < depth; ++step) {
    const int at = (first + step) * plane + in_plane;
    const Four back = step + 1 < depth ? load(in + (at + plane)) : load_plane(first + depth);
    const Four up = y > 0 ? load(in + (at - side)) : Four{};
    const Four down = y + 1 < side ? load(in + (at + side)) : Four{};
    const float left = x > 0 ? in[at - 1] : 0;
    const float right = x + 4 < side ? in[at + 4] : 0;
    const Four result{laplacian(here.x, front.x, back.x, up.x, down.x, left, here.y),
                      laplacian(here.y, front.y, back.y, up.y, down.y, here.x, here.z),
                      laplacian(here.z, front.z, back.z, up.z, down.z, here.y, here.w),
                      laplacian(here.w, front.w, back.w, up.w, down.w, here.z, right)};
    *reinterpret_cast<Four*>(out + at) = result;
    dot += here.x * result.x + here.y * result.y + here.z * result.z + here.w * result.w;
    front = here;
    here = back;
  }
  return dot;
}

}  // namespace raw
}  // namespace bench
