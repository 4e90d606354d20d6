// Samples random textures at random points, and prints a hash of all the results' bits.
#pragma once

#include <cstdint>
#include <cstring>
#include <random>

#include "resources.hpp"

enum class Fetch : std::uint8_t {
  index,
  line,
  plane,
  volume,
  lines,
  planes,
  cube,
  cubes,
  gather,
  plane_at_level,
  volume_at_level,
  cube_at_level,
  plane_with_steps
};

/// `w` is a layer or a level.
__device__ inline float4 fetch_one(cudaTextureObject_t texture, Fetch fetch, float4 at) {
  const int layer = static_cast<int>(at.w);
  float4 stored;
  switch (fetch) {
    case Fetch::index: return tex1Dfetch<float4>(texture, static_cast<int>(at.x));
    case Fetch::line: return tex1D<float4>(texture, at.x);
    case Fetch::plane: tex2D(&stored, texture, at.x, at.y); return stored;
    case Fetch::volume: return tex3D<float4>(texture, at.x, at.y, at.z);
    case Fetch::lines: return tex1DLayered<float4>(texture, at.x, layer);
    case Fetch::planes: return tex2DLayered<float4>(texture, at.x, at.y, layer);
    case Fetch::cube: return texCubemap<float4>(texture, at.x, at.y, at.z);
    case Fetch::cubes: return texCubemapLayered<float4>(texture, at.x, at.y, at.z, layer);
    case Fetch::gather: return tex2Dgather<float4>(texture, at.x, at.y, 1);
    case Fetch::plane_at_level: return tex2DLod<float4>(texture, at.x, at.y, at.w);
    case Fetch::volume_at_level: return tex3DLod<float4>(texture, at.x, at.y, at.z, at.w);
    case Fetch::cube_at_level: return texCubemapLod<float4>(texture, at.x, at.y, at.z, at.w);
    default: return tex2DGrad<float4>(texture, at.x, at.y, make_float2(at.z, 0), make_float2(at.w, at.z));
  }
}

static __global__ void fetch_all(cudaTextureObject_t texture, Fetch fetch, float4* points) {
  points[threadIdx.x] = fetch_one(texture, fetch, points[threadIdx.x]);
}

inline std::vector<float4> fetched(cudaTextureObject_t texture, Fetch fetch, std::vector<float4> points) {
  const Results<float4> on_device(static_cast<int>(points.size()));
  const std::size_t bytes = points.size() * sizeof(float4);
  CHECK(cudaMemcpy(on_device, points.data(), bytes, cudaMemcpyHostToDevice));
  fetch_all<<<1, static_cast<unsigned>(points.size())>>>(texture, fetch, on_device);
  CHECK(cudaMemcpy(points.data(), on_device, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaDestroyTextureObject(texture));
  return points;
}

class RandomTextures {
 public:
  /// Some bits are fixed, so that floats and halves are finite and of similar sizes.
  void fill(cudaArray_t array) {
    cudaMemcpy3DParms copy = upload_to(array, nullptr);
    std::vector<std::uint32_t> words(copy.srcPtr.pitch * copy.extent.height * copy.extent.depth / 4 + 1);
    for (std::uint32_t& word : words) word = (bits_() & 0x83ffbfffU) | 0x3c000000U;
    copy.srcPtr.ptr = words.data();
    CHECK(cudaMemcpy3D(&copy));
  }

  cudaResourceDesc array(cudaChannelFormatDesc channels, cudaExtent extent, unsigned flags = 0) {
    cudaArray_t made = make_array(channels, extent, flags);
    fill(made);
    return resource_of(made);
  }

  cudaResourceDesc mipmap(cudaChannelFormatDesc channels, cudaExtent extent, unsigned levels,
                          unsigned flags = 0) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeMipmappedArray;
    CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, extent, levels, flags));
    for (unsigned level = 0; level < levels; ++level) {
      cudaArray_t array = nullptr;
      CHECK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
      fill(array);
    }
    return resource;
  }

  /// The coordinates go from -1.5 to 2.5 times `scale`, and the layers and levels from -1.5 to 4.5.
  std::uint32_t hash(cudaTextureObject_t texture, Fetch fetch, float scale = 1) {
    std::vector<float4> points(48);
    for (float4& point : points) {
      for (float* coordinate : {&point.x, &point.y, &point.z}) *coordinate = (unit() * 4 - 1.5F) * scale;
      point.w = unit() * 6 - 1.5F;
    }
    std::uint32_t hash = 0;
    for (const float4& texel : fetched(texture, fetch, points)) {
      std::uint32_t words[4];
      std::memcpy(words, &texel, sizeof words);
      for (const std::uint32_t word : words) hash = (hash ^ word ^ hash >> 15) * 16777619U;
    }
    return hash;
  }

 private:
  /// It has few enough bits that no host rounds in what is made from it.
  float unit() { return static_cast<float>(bits_() >> 12) / (1 << 20); }

  std::mt19937 bits_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
};

inline cudaTextureDesc sampling_with(int address_mode, int filter_mode, bool is_normalized = true) {
  cudaTextureDesc sampling{};
  for (cudaTextureAddressMode& mode : sampling.addressMode)
    mode = static_cast<cudaTextureAddressMode>(address_mode);
  sampling.filterMode = sampling.mipmapFilterMode = static_cast<cudaTextureFilterMode>(filter_mode);
  sampling.normalizedCoords = is_normalized ? 1 : 0;
  sampling.maxMipmapLevelClamp = 16;
  const float border[4] = {0.3F, -0.7F, 1.7F, 0.5F};
  std::memcpy(sampling.borderColor, border, sizeof border);
  return sampling;
}

/// One hash for each address mode and filter.
inline void show_modes(RandomTextures& random, const char* title, const cudaResourceDesc& resource,
                       Fetch fetch, bool is_normalized = true) {
  std::printf("%s:", title);
  for (int mode = 0; mode < 8; ++mode) {
    cudaTextureObject_t texture = make_texture(resource, sampling_with(mode / 2, mode % 2, is_normalized));
    std::printf(" %08x", random.hash(texture, fetch, is_normalized ? 1 : 4));
  }
  std::printf("\n");
}

inline void show_geometries(RandomTextures& random) {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float4>();
  show_modes(random, "1D", random.array(floats, {1000, 0, 0}), Fetch::line);
  show_modes(random, "2D", random.array(floats, {7, 5, 0}), Fetch::plane);
  show_modes(random, "2D, in texels", random.array(floats, {7, 5, 0}), Fetch::plane, false);
  show_modes(random, "3D", random.array(floats, {5, 3, 6}), Fetch::volume);
  show_modes(random, "1D layers", random.array(floats, {7, 0, 3}, cudaArrayLayered), Fetch::lines);
  show_modes(random, "2D layers", random.array(floats, {3, 5, 3}, cudaArrayLayered), Fetch::planes);
  show_modes(random, "cube", random.array(floats, {5, 5, 6}, cudaArrayCubemap), Fetch::cube);
  show_modes(random, "cubes", random.array(floats, {2, 2, 12}, cudaArrayCubemap | cudaArrayLayered),
             Fetch::cubes);
  show_modes(random, "gather", random.array(floats, {5, 4, 0}, cudaArrayTextureGather), Fetch::gather);
  show_modes(random, "2D levels", random.mipmap(floats, {13, 9, 0}, 4), Fetch::plane_at_level);
  show_modes(random, "3D levels", random.mipmap(floats, {6, 4, 5}, 3), Fetch::volume_at_level);
  show_modes(random, "cube levels", random.mipmap(floats, {4, 4, 6}, 3, cudaArrayCubemap),
             Fetch::cube_at_level);

  cudaTextureDesc seamless = sampling_with(cudaAddressModeWrap, cudaFilterModeLinear);
  seamless.seamlessCubemap = 1;
  show("seamless",
       random.hash(make_texture(random.array(floats, {2, 2, 6}, cudaArrayCubemap), seamless), Fetch::cube));
  cudaTextureDesc biased = sampling_with(cudaAddressModeWrap, cudaFilterModeLinear);
  biased.mipmapLevelBias = 0.7F;
  biased.minMipmapLevelClamp = 0.4F;
  biased.maxMipmapLevelClamp = 2.6F;
  const cudaResourceDesc mipmap = random.mipmap(floats, {16, 8, 0}, 5);
  show("bias and clamps", random.hash(make_texture(mipmap, biased), Fetch::plane_at_level));

  cudaResourceViewDesc view{};
  view.format = cudaResViewFormatFloat4;
  view.width = 16;
  view.height = 8;
  view.firstMipmapLevel = 1;
  view.lastMipmapLevel = 2;
  show("a view of levels", random.hash(make_texture(mipmap, biased, &view), Fetch::plane_at_level));
  view.format = cudaResViewFormatSignedShort2;
  view.depth = 4;
  view.firstMipmapLevel = view.lastMipmapLevel = 0;
  view.firstLayer = 1;
  view.lastLayer = 2;
  const cudaResourceDesc layers =
      random.array(cudaCreateChannelDesc<unsigned>(), {16, 8, 4}, cudaArrayLayered);
  show("a view of layers", random.hash(make_texture(layers, {}, &view), Fetch::planes, 4));
}

inline void show_formats(RandomTextures& random) {
  for (const cudaChannelFormatDesc channels :
       {cudaCreateChannelDesc<uchar4>(), cudaCreateChannelDesc<char4>(), cudaCreateChannelDesc<ushort2>(),
        cudaCreateChannelDesc<short4>(), cudaCreateChannelDesc<int2>(), cudaCreateChannelDescHalf4(),
        cudaCreateChannelDesc<float>()}) {
    const cudaResourceDesc resource = random.array(channels, {7, 5, 0});
    std::printf("kind %d, %d bits:", channels.f, channels.x);
    cudaTextureDesc sampling = sampling_with(cudaAddressModeBorder, cudaFilterModePoint);
    sampling.addressMode[0] = cudaAddressModeWrap;
    std::printf(" %08x", random.hash(make_texture(resource, sampling), Fetch::plane));
    if (channels.f != cudaChannelFormatKindFloat && channels.x < 32) {
      sampling.readMode = cudaReadModeNormalizedFloat;
      std::printf(" %08x", random.hash(make_texture(resource, sampling), Fetch::plane));
    }
    if (channels.f == cudaChannelFormatKindFloat || channels.x < 32) {
      sampling.filterMode = cudaFilterModeLinear;
      std::printf(" %08x", random.hash(make_texture(resource, sampling), Fetch::plane));
    }
    std::printf("\n");
  }
}

inline void show_plain_memory(RandomTextures& random) {
  const cudaChannelFormatDesc channels = cudaCreateChannelDesc<float2>();
  cudaPitchedPtr rows{nullptr, 0, 7, 5};
  CHECK(cudaMallocPitch(&rows.ptr, &rows.pitch, 7 * sizeof(float2), 5));
  CHECK(cudaMemcpy2DFromArray(rows.ptr, rows.pitch, random.array(channels, {7, 5, 0}).res.array.array, 0, 0,
                              7 * sizeof(float2), 5, cudaMemcpyDeviceToDevice));
  show_modes(random, "pitched", pitched_resource(rows, channels), Fetch::plane);
  const cudaResourceDesc first_row = linear_resource(rows.ptr, channels, 7 * sizeof(float2));
  show("linear", random.hash(make_texture(first_row), Fetch::index, 4));
  show("the wrong fetch", random.hash(make_texture(first_row), Fetch::line, 4));
}

/// These two are near the GPU's results, and not equal to them.
inline void show_approximations() {
  unsigned char greys[4] = {0, 60, 128, 220};
  cudaArray_t colours = make_array(cudaCreateChannelDesc<unsigned char>(), {4, 0, 0});
  CHECK(cudaMemcpy2DToArray(colours, 0, 0, greys, 4, 4, 1, cudaMemcpyHostToDevice));
  cudaTextureDesc srgb = sampling_with(cudaAddressModeClamp, cudaFilterModeLinear, false);
  srgb.readMode = cudaReadModeNormalizedFloat;
  srgb.sRGB = 1;
  for (const float4& texel : fetched(make_texture(resource_of(colours), srgb), Fetch::line,
                                     {make_float4(1.5F, 0, 0, 0), make_float4(3, 0, 0, 0)}))
    std::printf("sRGB: %.2f\n", texel.x);

  // Each level holds its own number.
  cudaResourceDesc levels = RandomTextures().mipmap(cudaCreateChannelDesc<float>(), {16, 16, 0}, 5);
  for (unsigned level = 0; level < 5; ++level) {
    cudaArray_t array = nullptr;
    CHECK(cudaGetMipmappedArrayLevel(&array, levels.res.mipmap.mipmap, level));
    std::vector<float> numbers(256, static_cast<float>(level));
    const cudaMemcpy3DParms copy = upload_to(array, numbers.data());
    CHECK(cudaMemcpy3D(&copy));
  }
  for (const float4& texel :
       fetched(make_texture(levels, sampling_with(cudaAddressModeWrap, cudaFilterModeLinear)),
               Fetch::plane_with_steps, {make_float4(0, 0, 0.25F, 0), make_float4(0, 0, 0.2F, 0.25F)}))
    std::printf("level from gradients: %.1f\n", texel.x);
}
