#include "compat/textures/arrays.hpp"

#include <polygpu/backend/texture_limits.hpp>

#include <atomic>
#include <bit>

#include "compat/textures/calls.hpp"
#include "compat/textures/handles.hpp"

namespace polygpu::port::textures {
namespace {

using Arrays = HandleMap<cudaArray_const_t, Array>;
using MipmappedArrays = HandleMap<cudaMipmappedArray_const_t, MipmappedArray>;

constexpr const char* no_such_array = "the array is null, or has been freed";

/// None is given out twice, so that the use of a freed array is always found.
template <class Handle>
Handle new_handle() {
  static std::atomic<std::uintptr_t> last = 0;
  return reinterpret_cast<Handle>(last += alignof(std::max_align_t));  // NOLINT(performance-no-int-to-ptr)
}

void require_shape(const Array& array) {
  const auto [width, height, depth] = array.extent;
  const bool is_layered = array.has_any(cudaArrayLayered);
  require(!array.has_any(~unsigned{cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                                   cudaArrayTextureGather}),
          "a flag is unknown, or is not supported");
  require(width != 0, "an array's width cannot be 0");
  require(is_layered ? depth != 0 : depth == 0 || height != 0,
          "layers need a depth, and a 3D array needs a height");
  if (array.has_any(cudaArrayCubemap)) {
    require(width == height && (is_layered ? depth % cube_faces == 0 : depth == cube_faces),
            "a cubemap is square, and has a depth of 6 for each layer");
  }
  require(!array.has_any(cudaArrayTextureGather) || (height != 0 && depth == 0),
          "only a 2D array can be gathered from");
}

bool is_within_limits(const Array& array, bool is_mipmapped) {
  const Properties& limits = texture_limits();
  const auto fits = [&](std::size_t width, std::size_t height = 0, std::size_t depth = 0) {
    return array.extent.width <= width && array.extent.height <= height && array.extent.depth <= depth;
  };
  const auto fits_box = [&](const int(&sizes)[3]) { return fits(sizes[0], sizes[1], sizes[2]); };
  if (array.is_volume())
    return fits_box(limits.maxTexture3D) ||
           (fits_box(limits.maxTexture3DAlt) && !array.has_any(cudaArraySurfaceLoadStore));
  if (array.extent.depth != 0) return fits_box(limits.maxTexture2DLayered);
  if (is_mipmapped) return fits(limits.maxTexture2DMipmap[0], limits.maxTexture2DMipmap[1]);
  if (array.has_any(cudaArrayTextureGather))
    return fits(limits.maxTexture2DGather[0], limits.maxTexture2DGather[1]);
  if (array.extent.height == 0 && array.has_any(cudaArraySurfaceLoadStore)) return fits(limits.maxSurface1D);
  return fits(limits.maxTexture2D[0], limits.maxTexture2D[1]);
}

/// It has no memory yet.
Array planned_array(const cudaChannelFormatDesc* channels, cudaExtent extent, unsigned flags, bool is_level) {
  const Array array{current_device(), required(channels), format_of(*channels), extent, flags, {}, is_level};
  require_shape(array);
  require(is_within_limits(array, is_level), "the array is larger than the device's properties allow");
  return array;
}

cudaArray_t allocate_array(Array array) {
  const std::size_t pitch = array.extent.width * array.format.texel_bytes;
  const std::size_t height = std::max<std::size_t>(array.extent.height, 1);
  const std::size_t slices = std::max<std::size_t>(array.extent.depth, 1);
  void* texels = nullptr;
  check(POLYGPU_PORT_NAME(Malloc)(&texels, pitch * height * slices));
  array.memory = {static_cast<unsigned char*>(texels), pitch, static_cast<int>(array.extent.width),
                  static_cast<int>(height), static_cast<int>(slices)};
  auto* const handle = new_handle<cudaArray_t>();
  Arrays::instance().add(handle, array);
  return handle;
}

/// If the memory cannot be freed, as during a capture, the handle stays valid.
void free_array(cudaArray_t handle) {
  check(POLYGPU_PORT_NAME(Free)(array_of(handle).memory.texels));
  Arrays::instance().remove(handle);
}

void free_levels(const MipmappedArray& mipmap) {
  for (unsigned level = 0; level < mipmap.level_count; ++level) free_array(mipmap.levels.at(level));
}

MipmappedArray allocate_levels(Array level, unsigned wanted_count) {
  cudaExtent& extent = level.extent;
  const std::size_t longest = std::max({extent.width, extent.height, level.is_volume() ? extent.depth : 0});
  const unsigned count = std::clamp(wanted_count, 1U, static_cast<unsigned>(std::bit_width(longest)));
  const auto halve = [](std::size_t& size) { size = size > 1 ? size / 2 : size; };
  MipmappedArray mipmap{level.device, 0, {}};
  try {
    for (; mipmap.level_count < count; ++mipmap.level_count) {
      mipmap.levels.at(mipmap.level_count) = allocate_array(level);
      halve(extent.width);
      halve(extent.height);
      if (level.is_volume()) halve(extent.depth);
    }
  } catch (const Failure&) {
    free_levels(mipmap);
    throw;
  }
  return mipmap;
}

}  // namespace

Array array_of(cudaArray_const_t handle) {
  if (const auto found = Arrays::instance().find(handle)) return *found;
  throw Failure{cudaErrorInvalidResourceHandle, no_such_array};
}

MipmappedArray mipmapped_array_of(cudaMipmappedArray_const_t handle) {
  if (const auto found = MipmappedArrays::instance().find(handle)) return *found;
  throw Failure{cudaErrorInvalidResourceHandle, no_such_array};
}

void forget_arrays_of(int device) {
  Arrays::instance().remove_all_of(device);
  MipmappedArrays::instance().remove_all_of(device);
}

const Properties& texture_limits() {
  static const Properties limits = [] {
    Properties properties{};
    set_texture_limits(properties);
    return properties;
  }();
  return limits;
}

}  // namespace polygpu::port::textures

namespace polygpu::port::cuda_dialect {

Error_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, Extent extent,
                          unsigned flags) {
  using namespace textures;
  return run(__func__, [&] {
    required(array) = nullptr;
    *array = allocate_array(planned_array(channels, extent, flags, false));
  });
}

Error_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, std::size_t width,
                        std::size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

Error_t cudaFreeArray(cudaArray_t array) {
  using namespace textures;
  return run(__func__, [&] {
    if (array != nullptr && !array_of(array).is_level) free_array(array);
  });
}

Error_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, Extent* extent, unsigned* flags,
                         cudaArray_t array) {
  return textures::run(__func__, [&] {
    const textures::Array found = textures::array_of(array);
    if (channels != nullptr) *channels = found.channels;
    if (extent != nullptr) *extent = found.extent;
    if (flags != nullptr) *flags = found.flags;
  });
}

Error_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  using namespace textures;
  return run(__func__, [&] { required(channels) = array_of(array).channels; });
}

Error_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* channels,
                                 Extent extent, unsigned levels, unsigned flags) {
  using namespace textures;
  return run(__func__, [&] {
    required(mipmap) = nullptr;
    const MipmappedArray allocated = allocate_levels(planned_array(channels, extent, flags, true), levels);
    *mipmap = new_handle<cudaMipmappedArray_t>();
    MipmappedArrays::instance().add(*mipmap, allocated);
  });
}

Error_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap, unsigned level) {
  using namespace textures;
  return run(__func__, [&] {
    const MipmappedArray found = mipmapped_array_of(mipmap);
    require(level < found.level_count);
    required(array) = found.levels.at(level);
  });
}

Error_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  using namespace textures;
  return run(__func__, [&] {
    if (mipmap == nullptr) return;
    free_levels(mipmapped_array_of(mipmap));
    MipmappedArrays::instance().remove(mipmap);
  });
}

}  // namespace polygpu::port::cuda_dialect
