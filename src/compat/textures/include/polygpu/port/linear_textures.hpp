// Texture objects that read plain elements from linear memory, as cub::TexObjInputIterator does. Only a file
// with CCCL gets them.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

using cudaTextureObject_t = unsigned long long;

enum cudaResourceType { cudaResourceTypeLinear = 2 };
enum cudaTextureReadMode { cudaReadModeElementType };
enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};

/// The bits of each of an element's channels.
struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};

struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      std::size_t sizeInBytes;
    } linear;
  } res;
};

struct cudaTextureDesc {
  cudaTextureReadMode readMode;
};

struct cudaResourceViewDesc;

namespace polygpu::port {

/// A texture object is the address of this, in device memory.
struct LinearTexture {
  const void* elements;
  std::size_t bytes;
};

inline LinearTexture* texture_of(cudaTextureObject_t object) {
  return reinterpret_cast<LinearTexture*>(object);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace polygpu::port

template <class Element>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  const auto channel = [] {
    if constexpr (std::is_arithmetic_v<Element>) {
      return Element{};
    } else {
      return Element{}.x;
    }
  }();
  using Channel = decltype(channel);
  const auto bits_of = [](std::size_t number) {
    return number * sizeof channel < sizeof(Element) ? int{8 * sizeof channel} : 0;
  };
  const cudaChannelFormatKind integer =
      std::is_signed_v<Channel> ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  return {bits_of(0), bits_of(1), bits_of(2), bits_of(3),
          std::is_floating_point_v<Channel> ? cudaChannelFormatKindFloat : integer};
}

static inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object,
                                                  const cudaResourceDesc* resource,
                                                  const cudaTextureDesc* reading,
                                                  const cudaResourceViewDesc* /*view*/) {
  if (object == nullptr || resource == nullptr || reading == nullptr ||
      resource->resType != cudaResourceTypeLinear)
    return polygpu::port::cuda_dialect::polygpu_call([] { return cudaErrorInvalidValue; });
  const polygpu::port::LinearTexture texture{resource->res.linear.devPtr, resource->res.linear.sizeInBytes};
  polygpu::port::LinearTexture* on_device = nullptr;
  cudaError_t error = cudaMalloc(&on_device, sizeof texture);
  if (error == cudaSuccess) error = cudaMemcpy(on_device, &texture, sizeof texture, cudaMemcpyHostToDevice);
  // A kernel on any stream may use it from now on.
  if (error == cudaSuccess) error = cudaStreamSynchronize(nullptr);
  *object = reinterpret_cast<cudaTextureObject_t>(on_device);
  return error;
}

static inline cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return cudaFree(polygpu::port::texture_of(object));
}

/// Beyond either end, a texture holds zeros.
template <class Element>
__device__ Element tex1Dfetch(cudaTextureObject_t object, int index) {
  const polygpu::port::LinearTexture& texture = *polygpu::port::texture_of(object);
  const bool is_inside = index >= 0 && static_cast<std::size_t>(index) < texture.bytes / sizeof(Element);
  return is_inside ? static_cast<const Element*>(texture.elements)[index] : Element{};
}
