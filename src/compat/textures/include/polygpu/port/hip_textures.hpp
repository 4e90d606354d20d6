// HIP's names for arrays, textures and surfaces, as those of CUDA's. On AMD GPUs a file gets them only if it
// includes this, and they then take the place of ROCm's, which need a texture unit.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <type_traits>

namespace polygpu::port {

/// HIP's objects are pointers on AMD GPUs and integers on NVIDIA's, and programs treat them as either.
struct HipObject {
  template <class T, class Wanted>
  using Only = std::enable_if_t<std::is_same<T, Wanted>::value, bool>;

  HipObject() = default;
  __host__ __device__ constexpr HipObject(std::nullptr_t) : value(0) {}
  template <class T, Only<T, unsigned long long> = true>  // so that 0 is taken for a null pointer
  __host__ __device__ constexpr HipObject(T number) : value(number) {}
  __host__ __device__ explicit HipObject(const void* pointer)
      : value(reinterpret_cast<std::size_t>(pointer)) {}

  __host__ __device__ constexpr operator unsigned long long() const { return value; }
  __host__ __device__ explicit operator void*() const {
    return reinterpret_cast<void*>(value);  // NOLINT(performance-no-int-to-ptr)
  }

  template <class T, Only<T, std::nullptr_t> = true>
  __host__ __device__ constexpr bool operator==(T) const {
    return value == 0;
  }
  template <class T, Only<T, std::nullptr_t> = true>
  __host__ __device__ constexpr bool operator!=(T) const {
    return value != 0;
  }

  unsigned long long value;
};

static inline cudaError_t create_hip_texture(HipObject* texture, const cudaResourceDesc* resource,
                                             const cudaTextureDesc* sampling,
                                             const cudaResourceViewDesc* view) {
  return cudaCreateTextureObject(texture != nullptr ? &texture->value : nullptr, resource, sampling, view);
}

static inline cudaError_t create_hip_surface(HipObject* surface, const cudaResourceDesc* resource) {
  return cudaCreateSurfaceObject(surface != nullptr ? &surface->value : nullptr, resource);
}

}  // namespace polygpu::port

#define hipCreateTextureObject polygpu::port::create_hip_texture
#define hipCreateSurfaceObject polygpu::port::create_hip_surface
#define hipErrorInvalidTexture cudaErrorInvalidTexture
#define hipErrorInvalidChannelDescriptor cudaErrorInvalidChannelDescriptor

#ifdef POLYGPU_PORT_ON_HIP
#define hipTextureObject_t polygpu::port::HipObject
#define hipSurfaceObject_t polygpu::port::HipObject
#undef hipMemcpy3D
#undef hipMemcpy3DAsync
#define hipMemcpy3D cudaMemcpy3D
#define hipMemcpy3DAsync cudaMemcpy3DAsync
#define hipDeviceReset cudaDeviceReset
#else
using hipTextureObject_t = polygpu::port::HipObject;
using hipSurfaceObject_t = polygpu::port::HipObject;
#define hipArray cudaArray
#endif

// Code that is compiled at run time lacks the header, and needs only these of its names.
#if __has_include(<polygpu/port/textures_on_cuda.hpp>)
#include <polygpu/port/textures_on_cuda.hpp>
#else
#define hipBoundaryModeZero cudaBoundaryModeZero
#define hipBoundaryModeClamp cudaBoundaryModeClamp
#define hipBoundaryModeTrap cudaBoundaryModeTrap
#endif
