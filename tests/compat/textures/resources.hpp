// Short ways to make arrays and objects.
#pragma once

#include "../cuda/show.hpp"

inline cudaArray_t make_array(cudaChannelFormatDesc channels, cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  CHECK(cudaMalloc3DArray(&array, &channels, extent, flags));
  return array;
}

inline cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

inline cudaResourceDesc linear_resource(void* memory, cudaChannelFormatDesc channels, std::size_t bytes) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory, channels, bytes};
  return resource;
}

inline cudaResourceDesc pitched_resource(cudaPitchedPtr memory, cudaChannelFormatDesc channels) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {memory.ptr, channels, memory.xsize, memory.ysize, memory.pitch};
  return resource;
}

inline cudaTextureObject_t make_texture(const cudaResourceDesc& resource,
                                        const cudaTextureDesc& sampling = {},
                                        const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, view));
  return texture;
}

inline cudaSurfaceObject_t make_surface(cudaArray_t array) {
  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  return surface;
}

/// A copy of packed texels into all of the array.
inline cudaMemcpy3DParms upload_to(cudaArray_t array, void* texels) {
  cudaChannelFormatDesc channels{};
  cudaMemcpy3DParms copy{};
  cudaExtent& extent = copy.extent;
  CHECK(cudaArrayGetInfo(&channels, &extent, nullptr, array));
  for (std::size_t* size : {&extent.height, &extent.depth}) *size = *size != 0 ? *size : 1;
  const std::size_t pitch = extent.width * (channels.x + channels.y + channels.z + channels.w) / 8;
  copy.srcPtr = make_cudaPitchedPtr(texels, pitch, extent.width, extent.height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  return copy;
}
