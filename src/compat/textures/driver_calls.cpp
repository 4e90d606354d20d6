// The driver API's arrays, textures and surfaces, made from the runtime's. Its copies of rows and boxes are
// with its other copies.
#include <algorithm>
#include <array>

#include "compat/driver/contexts.hpp"

using namespace polygpu::port::driver;
using polygpu::port::textures::channels_named_by;

namespace {

cudaArray_t runtime_array(CUarray array) { return reinterpret_cast<cudaArray_t>(array); }
cudaMipmappedArray_t runtime_array(CUmipmappedArray mipmap) {
  return reinterpret_cast<cudaMipmappedArray_t>(mipmap);
}

// ---- Formats

struct PlainFormat {
  CUarray_format format;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr std::array<PlainFormat, 8> plain_formats{
    {{CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
     {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
     {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
     {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
     {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
     {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
     {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
     {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32}}};

// Both interfaces list the normalized formats in one order.
constexpr int normalized_offset =
    int{CU_AD_FORMAT_UNORM_INT8X1} - int{cudaChannelFormatKindUnsignedNormalized8X1};

cudaChannelFormatDesc channels_of(CUarray_format format, unsigned count) {
  require(count == 1 || count == 2 || count == 4);
  for (const PlainFormat& plain : plain_formats) {
    if (plain.format == format)
      return polygpu::port::textures::equal_channels(static_cast<int>(count), plain.bits, plain.kind);
  }
  require(format >= CU_AD_FORMAT_UNORM_INT8X1 && format <= CU_AD_FORMAT_SNORM_INT16X4);
  return channels_named_by(static_cast<cudaChannelFormatKind>(format - normalized_offset));
}

CUarray_format driver_format(const cudaChannelFormatDesc& channels) {
  for (const PlainFormat& plain : plain_formats) {
    if (plain.kind == channels.f && plain.bits == channels.x) return plain.format;
  }
  return static_cast<CUarray_format>(channels.f + normalized_offset);
}

unsigned count_of(const cudaChannelFormatDesc& channels) {
  return static_cast<unsigned>((channels.x + channels.y + channels.z + channels.w) / channels.x);
}

// ---- Resources

cudaResourceDesc runtime_resource(const CUDA_RESOURCE_DESC& given) {
  cudaResourceDesc resource{};
  resource.resType = static_cast<cudaResourceType>(given.resType);
  require(given.flags == 0);
  if (given.resType == CU_RESOURCE_TYPE_ARRAY) {
    resource.res.array = {runtime_array(given.res.array.hArray)};
  } else if (given.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    resource.res.mipmap = {runtime_array(given.res.mipmap.hMipmappedArray)};
  } else if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& range = given.res.linear;
    resource.res.linear = {pointer_of(range.devPtr), channels_of(range.format, range.numChannels),
                           range.sizeInBytes};
  } else {
    const auto& rows = given.res.pitch2D;
    resource.res.pitch2D = {pointer_of(rows.devPtr), channels_of(rows.format, rows.numChannels), rows.width,
                            rows.height, rows.pitchInBytes};
  }
  return resource;
}

CUDA_RESOURCE_DESC driver_resource(const cudaResourceDesc& given) {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = static_cast<CUresourcetype>(given.resType);
  if (given.resType == cudaResourceTypeArray) {
    resource.res.array = {reinterpret_cast<CUarray>(given.res.array.array)};
  } else if (given.resType == cudaResourceTypeMipmappedArray) {
    resource.res.mipmap = {reinterpret_cast<CUmipmappedArray>(given.res.mipmap.mipmap)};
  } else if (given.resType == cudaResourceTypeLinear) {
    const auto& range = given.res.linear;
    resource.res.linear = {address_of(range.devPtr), driver_format(range.desc), count_of(range.desc),
                           range.sizeInBytes};
  } else {
    const auto& rows = given.res.pitch2D;
    resource.res.pitch2D = {
        address_of(rows.devPtr), driver_format(rows.desc), count_of(rows.desc), rows.width, rows.height,
        rows.pitchInBytes};
  }
  return resource;
}

/// Whether the resource has integers of 8 or 16 bits, which the driver normalizes unless it is told not to.
bool has_narrow_integers(const cudaResourceDesc& resource) {
  cudaChannelFormatDesc channels{};
  if (resource.resType == cudaResourceTypeLinear) {
    channels = resource.res.linear.desc;
  } else if (resource.resType == cudaResourceTypePitch2D) {
    channels = resource.res.pitch2D.desc;
  } else {
    cudaArray_t array = resource.res.array.array;
    if (resource.resType == cudaResourceTypeMipmappedArray)
      check(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, 0));
    check(cudaGetChannelDesc(&channels, array));
  }
  return channels.f != cudaChannelFormatKindFloat && channels.x < 32;
}

// ---- What the two interfaces' structures have in common, in either direction

template <class To, class From>
To converted_view(const From& from) {
  To to{};
  to.format = static_cast<decltype(to.format)>(from.format);
  to.width = from.width;
  to.height = from.height;
  to.depth = from.depth;
  to.firstMipmapLevel = from.firstMipmapLevel;
  to.lastMipmapLevel = from.lastMipmapLevel;
  to.firstLayer = from.firstLayer;
  to.lastLayer = from.lastLayer;
  return to;
}

template <class To, class From>
To converted_sampling(const From& from) {
  To to{};
  for (int axis = 0; axis < 3; ++axis)
    to.addressMode[axis] = static_cast<std::decay_t<decltype(to.addressMode[0])>>(from.addressMode[axis]);
  to.filterMode = static_cast<decltype(to.filterMode)>(from.filterMode);
  to.mipmapFilterMode = static_cast<decltype(to.filterMode)>(from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  std::ranges::copy(from.borderColor, to.borderColor);
  return to;
}

struct SamplingFlag {
  unsigned flag;
  int cudaTextureDesc::* member;
};

constexpr std::array<SamplingFlag, 4> sampling_flags{
    {{CU_TRSF_NORMALIZED_COORDINATES, &cudaTextureDesc::normalizedCoords},
     {CU_TRSF_SRGB, &cudaTextureDesc::sRGB},
     {CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, &cudaTextureDesc::disableTrilinearOptimization},
     {CU_TRSF_SEAMLESS_CUBEMAP, &cudaTextureDesc::seamlessCubemap}}};

}  // namespace

// ---- Arrays

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  return run_in_context([&] {
    require(array != nullptr && shape != nullptr);
    const cudaChannelFormatDesc channels = channels_of(shape->Format, shape->NumChannels);
    cudaArray_t made = nullptr;
    check(cudaMalloc3DArray(&made, &channels, {shape->Width, shape->Height, shape->Depth}, shape->Flags));
    *array = reinterpret_cast<CUarray>(made);
  });
}

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape) {
  if (shape == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const CUDA_ARRAY3D_DESCRIPTOR flat{shape->Width, shape->Height, 0, shape->Format, shape->NumChannels, 0};
  return cuArray3DCreate(array, &flat);
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array) {
  return run([&] {
    cudaChannelFormatDesc channels{};
    cudaExtent extent{};
    unsigned flags = 0;
    check(cudaArrayGetInfo(&channels, &extent, &flags, runtime_array(array)));
    output(shape) = {extent.width,       extent.height, extent.depth, driver_format(channels),
                     count_of(channels), flags};
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* shape, CUarray array) {
  if (shape == nullptr) return CUDA_ERROR_INVALID_VALUE;
  CUDA_ARRAY3D_DESCRIPTOR whole;
  const CUresult result = cuArray3DGetDescriptor(&whole, array);
  if (result == CUDA_SUCCESS) *shape = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  return result;
}

CUresult cuArrayDestroy(CUarray array) {
  if (array == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  return run([&] { return cudaFreeArray(runtime_array(array)); });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* shape,
                                unsigned levels) {
  return run_in_context([&] {
    require(mipmap != nullptr && shape != nullptr);
    const cudaChannelFormatDesc channels = channels_of(shape->Format, shape->NumChannels);
    cudaMipmappedArray_t made = nullptr;
    check(cudaMallocMipmappedArray(&made, &channels, {shape->Width, shape->Height, shape->Depth}, levels,
                                   shape->Flags));
    *mipmap = reinterpret_cast<CUmipmappedArray>(made);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level) {
  return run([&] {
    cudaArray_t found = nullptr;
    check(cudaGetMipmappedArrayLevel(&found, runtime_array(mipmap), level));
    output(array) = reinterpret_cast<CUarray>(found);
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  if (mipmap == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  return run([&] { return cudaFreeMipmappedArray(runtime_array(mipmap)); });
}

// ---- Copies within an array's first row

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t bytes) {
  return run_in_context([&] {
    return cudaMemcpy2DToArray(runtime_array(to), offset, 0, from, bytes, bytes, 1, cudaMemcpyDefault);
  });
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes, CUstream stream) {
  return run([&] {
    return cudaMemcpy2DToArrayAsync(runtime_array(to), offset, 0, from, bytes, bytes, 1, cudaMemcpyDefault,
                                    runtime_stream(stream));
  });
}

CUresult cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t bytes) {
  return run_in_context([&] {
    return cudaMemcpy2DFromArray(to, bytes, runtime_array(from), offset, 0, bytes, 1, cudaMemcpyDefault);
  });
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  return run([&] {
    return cudaMemcpy2DFromArrayAsync(to, bytes, runtime_array(from), offset, 0, bytes, 1, cudaMemcpyDefault,
                                      runtime_stream(stream));
  });
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return cuMemcpyHtoA(to, offset, pointer_of(from), bytes);
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return cuMemcpyAtoH(pointer_of(to), from, offset, bytes);
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t bytes) {
  return run_in_context([&] {
    return cudaMemcpy2DArrayToArray(runtime_array(to), to_offset, 0, runtime_array(from), from_offset, 0,
                                    bytes, 1);
  });
}

// ---- Objects

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  return run_in_context([&] {
    require(resource != nullptr && sampling != nullptr);
    const cudaResourceDesc its_resource = runtime_resource(*resource);
    const auto its_view =
        view != nullptr ? converted_view<cudaResourceViewDesc>(*view) : cudaResourceViewDesc{};
    auto its_sampling = converted_sampling<cudaTextureDesc>(*sampling);
    for (const auto& [flag, member] : sampling_flags)
      its_sampling.*member = (sampling->flags & flag) != 0 ? 1 : 0;
    const bool keeps_integers = (sampling->flags & CU_TRSF_READ_AS_INTEGER) != 0;
    if (has_narrow_integers(its_resource)) {
      its_sampling.readMode = keeps_integers ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
    } else if (view != nullptr && view->format <= CU_RES_VIEW_FORMAT_SINT_4X16) {
      require(!keeps_integers, CUDA_ERROR_NOT_SUPPORTED);  // The runtime has no way to ask for it.
    }
    return cudaCreateTextureObject(texture, &its_resource, &its_sampling,
                                   view != nullptr ? &its_view : nullptr);
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return run([&] { return cudaDestroyTextureObject(texture); });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return run([&] {
    cudaResourceDesc found{};
    check(cudaGetTextureObjectResourceDesc(&found, texture));
    output(resource) = driver_resource(found);
  });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return run([&] {
    cudaTextureDesc found{};
    cudaResourceDesc resource{};
    check(cudaGetTextureObjectTextureDesc(&found, texture));
    check(cudaGetTextureObjectResourceDesc(&resource, texture));
    output(sampling) = converted_sampling<CUDA_TEXTURE_DESC>(found);
    for (const auto& [flag, member] : sampling_flags) sampling->flags |= found.*member != 0 ? flag : 0;
    if (found.readMode == cudaReadModeElementType && has_narrow_integers(resource))
      sampling->flags |= CU_TRSF_READ_AS_INTEGER;
  });
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject texture) {
  return run([&] {
    cudaResourceViewDesc found{};
    check(cudaGetTextureObjectResourceViewDesc(&found, texture));
    output(view) = converted_view<CUDA_RESOURCE_VIEW_DESC>(found);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return run_in_context([&] {
    const cudaResourceDesc its_resource = runtime_resource(output(resource));
    return cudaCreateSurfaceObject(surface, &its_resource);
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return run([&] { return cudaDestroySurfaceObject(surface); });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return run([&] {
    cudaResourceDesc found{};
    check(cudaGetSurfaceObjectResourceDesc(&found, surface));
    output(resource) = driver_resource(found);
  });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* texels, CUarray_format format, unsigned channels,
                                            CUdevice device) {
  return run([&] {
    const cudaChannelFormatDesc described = channels_of(format, channels);
    return cudaDeviceGetTexture1DLinearMaxWidth(texels, &described, device);
  });
}
