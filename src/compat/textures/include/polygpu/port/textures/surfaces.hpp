// The kernel language's functions that read and write a surface object. They move bytes, and convert nothing.
#pragma once

#include <polygpu/port/textures/texels.hpp>

namespace polygpu::port::textures {

struct SurfacePoint {
  Geometry geometry;
  int x_bytes, y = 0, slice = 0;
};

/// An array's rows are packed, so a value that is larger than its texels may not be aligned.
template <class T>
struct SurfaceBytes {
  static_assert(sizeof(T) <= 16 && 16 % sizeof(T) == 0, "a surface moves 1, 2, 4, 8 or 16 bytes");
  unsigned char bytes[sizeof(T)];
};

[[noreturn]] __device__ inline void refuse_surface_access([[maybe_unused]] const Descriptor& surface,
                                                          [[maybe_unused]] const SurfacePoint& point,
                                                          [[maybe_unused]] int bytes) {
#ifdef POLYGPU_PORT_ON_SIM
  const bool is_misaligned = point.x_bytes % bytes != 0;
  const Level& level = surface.levels[0];
  sim::print(
      "polygpu: %s: kernel %s touches %d bytes at (%d, %d, %d) of a surface of %zu bytes by %d by %d; x "
      "counts bytes\n",
      is_misaligned ? "misaligned address" : "illegal address", sim::running_kernel, bytes, point.x_bytes,
      point.y, point.slice, level.pitch, level.height, level.slices);
  sim::fault(is_misaligned ? polygpuSimErrorMisalignedAddress : polygpuSimErrorIllegalAddress);
#else
  __builtin_trap();
#endif
}

__device__ inline int index_within(int index, int last) {
  return index < 0 ? 0 : index > last ? last : index;
}

/// Null where a read gives zeros and a write is dropped.
__device__ inline void* surface_address(cudaSurfaceObject_t object, SurfacePoint point, int bytes,
                                        cudaSurfaceBoundaryMode mode) {
  const Descriptor& surface = descriptor_of(object);
  const Level& level = surface.levels[0];
  const bool is_plane_of_volume = point.geometry == Geometry::plane && surface.geometry == Geometry::volume;
  if (point.geometry != surface.geometry && !is_plane_of_volume) return nullptr;
  if (point.geometry != Geometry::volume)
    point.slice &= UINT16_MAX;  // A GPU sees no more of a layer's number.

  const int last_x = (static_cast<int>(level.pitch) / bytes - 1) * bytes;
  const int x = index_within(point.x_bytes, last_x), y = index_within(point.y, level.height - 1);
  const int slice = index_within(point.slice, level.slices - 1);
  const bool is_inside = last_x >= 0 && x == point.x_bytes && y == point.y && slice == point.slice;
  if (point.x_bytes % bytes != 0 || (!is_inside && mode == cudaBoundaryModeTrap))
    refuse_surface_access(surface, point, bytes);
  if (!is_inside && (mode != cudaBoundaryModeClamp || last_x < 0)) return nullptr;
  return row_address(level, y, slice) + x;
}

template <class T>
__device__ inline T read_surface(cudaSurfaceObject_t object, const SurfacePoint& point,
                                 cudaSurfaceBoundaryMode mode) {
  SurfaceBytes<T> stored{};
  if (const void* address = surface_address(object, point, sizeof(T), mode))
    stored = *static_cast<const SurfaceBytes<T>*>(address);
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &stored, sizeof value);
  return value;
}

template <class T>
__device__ inline void write_surface(const T& value, cudaSurfaceObject_t object, const SurfacePoint& point,
                                     cudaSurfaceBoundaryMode mode) {
  // The checker would not see a call's result being stored.
  const auto stored = detail::same_bits<SurfaceBytes<T>>(value);
  if (void* address = surface_address(object, point, sizeof(T), mode))
    *static_cast<SurfaceBytes<T>*>(address) = stored;
}

}  // namespace polygpu::port::textures

// clang-format off
#define POLYGPU_SURFACE(name, geometry, y_and_slice, ...) \
  template <class T> \
  __device__ inline T name##read(cudaSurfaceObject_t object, __VA_ARGS__, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    return polygpu::port::textures::read_surface<T>(object, POLYGPU_POINT(geometry, y_and_slice), mode); \
  } \
  template <class T> \
  __device__ inline void name##read(T* result, cudaSurfaceObject_t object, __VA_ARGS__, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    *result = polygpu::port::textures::read_surface<T>(object, POLYGPU_POINT(geometry, y_and_slice), mode); \
  } \
  template <class T> \
  __device__ inline void name##write(T value, cudaSurfaceObject_t object, __VA_ARGS__, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    polygpu::port::textures::write_surface(value, object, POLYGPU_POINT(geometry, y_and_slice), mode); \
  }
#define POLYGPU_POINT(geometry, y_and_slice) {polygpu::port::textures::Geometry::geometry, x_bytes, POLYGPU_LIST y_and_slice}
#define POLYGPU_LIST(...) __VA_ARGS__

POLYGPU_SURFACE(surf1D, row, (0, 0), int x_bytes)
POLYGPU_SURFACE(surf2D, plane, (y, 0), int x_bytes, int y)
POLYGPU_SURFACE(surf3D, volume, (y, z), int x_bytes, int y, int z)
POLYGPU_SURFACE(surf1DLayered, row, (0, layer), int x_bytes, int layer)
POLYGPU_SURFACE(surf2DLayered, plane, (y, layer), int x_bytes, int y, int layer)
POLYGPU_SURFACE(surfCubemap, plane, (y, face), int x_bytes, int y, int face)
POLYGPU_SURFACE(surfCubemapLayered, plane, (y, face_of_layer), int x_bytes, int y, int face_of_layer)

#undef POLYGPU_LIST
#undef POLYGPU_POINT
#undef POLYGPU_SURFACE
// clang-format on
