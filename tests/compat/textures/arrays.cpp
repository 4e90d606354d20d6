// Arrays, their copies and the making of objects, through the runtime and through the driver API.
#include <cuda.h>

#include <string>

#include "resources.hpp"

namespace {

const cudaChannelFormatDesc one_byte{8, 0, 0, 0, cudaChannelFormatKindUnsigned};
const cudaChannelFormatDesc two_bytes{8, 8, 0, 0, cudaChannelFormatKindUnsigned};
const cudaChannelFormatDesc one_float{32, 0, 0, 0, cudaChannelFormatKindFloat};
char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";

void show_numbers(const char* title, std::initializer_list<long long> numbers) {
  std::cout << title << ':';
  for (const long long number : numbers) std::cout << ' ' << number;
  std::cout << '\n';
  static_cast<void>(cudaGetLastError());
}

void show_info(cudaArray_t array) {
  cudaChannelFormatDesc channels{};
  cudaExtent extent{};
  unsigned flags = 0;
  CHECK(cudaArrayGetInfo(nullptr, &extent, &flags, array));
  CHECK(cudaGetChannelDesc(&channels, array));
  show("array", channels.x, channels.y, channels.f, extent.width, extent.height, extent.depth, flags);
}

/// Of the first slice, which has 6 bytes by 3.
std::string text_of(cudaArray_t array) {
  std::string text(20, '/');
  CHECK(cudaMemcpy2DFromArray(text.data(), 7, array, 0, 0, 6, 3, cudaMemcpyDeviceToHost));
  return text;
}

cudaError_t try_array(cudaChannelFormatDesc channels, cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  const cudaError_t error = cudaMalloc3DArray(&array, &channels, extent, flags);
  return error != cudaSuccess ? error : cudaFreeArray(array);
}

void show_arrays() {
  show_numbers(
      "channels",
      {try_array(cudaCreateChannelDesc<float3>(), {4, 4, 0}), try_array({8, 8, 8, 0, one_byte.f}, {4, 4, 0}),
       try_array({8, 16, 0, 0, one_byte.f}, {4, 4, 0}), try_array({8, 0, 0, 0, one_float.f}, {4, 4, 0})});
  show_numbers(
      "shapes",
      {try_array(one_byte, {0, 0, 0}), try_array(one_byte, {4, 0, 4}),
       try_array(one_byte, {4, 4, 0}, cudaArrayLayered), try_array(one_byte, {4, 3, 6}, cudaArrayCubemap),
       try_array(one_byte, {4, 4, 4}, cudaArrayTextureGather), try_array(one_byte, {4, 4, 0}, 0x1000),
       try_array(one_byte, {131072, 0, 0}), try_array(one_byte, {131073, 0, 0}),
       try_array(one_byte, {1, 1, 2049}, cudaArrayLayered)});
  show_info(make_array(cudaCreateChannelDesc<cudaChannelFormatKindSignedNormalized16X2>(), {4, 0, 3},
                       cudaArrayLayered));

  cudaMipmappedArray_t mipmap = nullptr;
  cudaArray_t level = nullptr;
  CHECK(cudaMallocMipmappedArray(&mipmap, &one_float, {9, 2, 5}, 99));
  CHECK(cudaGetMipmappedArrayLevel(&level, mipmap, 2));
  show_info(level);
  show_numbers("levels", {cudaGetMipmappedArrayLevel(&level, mipmap, 3),
                          cudaGetMipmappedArrayLevel(&level, mipmap, 4), cudaFreeMipmappedArray(mipmap)});

  std::size_t widest = 0;
  int height = 0;
  CHECK(cudaDeviceGetTexture1DLinearMaxWidth(&widest, &one_float, 0));
  CHECK(cudaDeviceGetAttribute(&height, cudaDevAttrMaxTexture2DHeight, 0));
  show("limits", widest, height);
}

void copy_in_graph(const cudaMemcpy3DParms& box) {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &box));
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, nullptr));
  CHECK(cudaStreamSynchronize(nullptr));
  CHECK(cudaGraphExecDestroy(executable));
  CHECK(cudaGraphDestroy(graph));
}

void show_copies() {
  cudaArray_t bytes = make_array(one_byte, {6, 3, 0});
  cudaArray_t pairs = make_array(two_bytes, {3, 3, 0});
  CHECK(cudaMemcpyToArray(bytes, 0, 0, letters, 18, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpyToArrayAsync(bytes, 4, 0, "-----", 5, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy2DToArrayAsync(bytes, 4, 1, "12.34", 3, 2, 2, cudaMemcpyDefault));
  CHECK(cudaMemcpy2DArrayToArray(pairs, 0, 0, bytes, 0, 0, 6, 3));
  CHECK(cudaMemcpyArrayToArray(pairs, 4, 1, bytes, 0, 0, 4));
  std::string part(8, '.');
  CHECK(cudaMemcpyFromArray(part.data(), pairs, 2, 1, 6, cudaMemcpyDeviceToHost));
  show("rows", text_of(bytes), text_of(pairs), part);
  show_numbers("refused rows", {cudaMemcpy2DToArray(bytes, 1, 0, letters, 6, 6, 3, cudaMemcpyHostToDevice),
                                cudaMemcpy2DToArray(bytes, 0, 1, letters, 6, 6, 3, cudaMemcpyHostToDevice),
                                cudaMemcpy2DToArray(bytes, 0, 0, letters, 6, 6, 3, cudaMemcpyDeviceToHost),
                                cudaMemcpyToArray(bytes, 2, 1, letters, 11, cudaMemcpyHostToDevice),
                                cudaMemcpy2DToArray(nullptr, 0, 0, letters, 6, 6, 3, cudaMemcpyHostToDevice),
                                cudaPeekAtLastError()});

  cudaArray_t volume = make_array(two_bytes, {3, 3, 2});
  cudaMemcpy3DParms box = upload_to(volume, letters);
  CHECK(cudaMemcpy3DAsync(&box));
  box = {volume, {1, 0, 1}, {}, pairs, {0, 1, 0}, {}, {2, 2, 1}, cudaMemcpyDeviceToDevice};
  copy_in_graph(box);
  const cudaMemcpy3DPeerParms between{volume, {0, 2, 1}, {}, 0, pairs, {2, 0, 0}, {}, 0, {1, 1, 1}};
  CHECK(cudaMemcpy3DPeer(&between));
  show("boxes", text_of(pairs));
  cudaMemcpy3DParms too_wide = box, unequal = box;
  too_wide.extent.width = 3;
  unequal.dstArray = bytes;
  show_numbers("refused boxes", {cudaMemcpy3D(&too_wide), cudaMemcpy3D(&unequal)});
}

cudaError_t try_texture(const cudaResourceDesc& resource, cudaTextureFilterMode filter = cudaFilterModePoint,
                        cudaTextureReadMode read = cudaReadModeElementType) {
  cudaTextureDesc sampling{};
  sampling.filterMode = filter;
  sampling.readMode = read;
  cudaTextureObject_t texture = 0;
  const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return error != cudaSuccess ? error : cudaDestroyTextureObject(texture);
}

void show_objects() {
  const Results<char> memory(4096);
  const cudaResourceDesc bytes = resource_of(make_array(one_byte, {4, 4, 0}));
  const cudaResourceDesc floats = linear_resource(memory, one_float, 64);
  cudaSurfaceObject_t surface = 0;
  show_numbers("refused objects",
               {try_texture(bytes, cudaFilterModeLinear),
                try_texture(floats, cudaFilterModePoint, cudaReadModeNormalizedFloat),
                try_texture(linear_resource(memory + 1, one_float, 64)),
                try_texture(pitched_resource({memory, 48, 8, 4}, one_float)),
                try_texture(resource_of(nullptr)), cudaCreateSurfaceObject(&surface, &floats)});

  const cudaTextureObject_t texture = make_texture(floats);
  cudaResourceDesc resource{};
  CHECK(cudaGetTextureObjectResourceDesc(&resource, texture));
  show("a texture", resource.resType, resource.res.linear.sizeInBytes);
  CHECK(cudaGetSurfaceObjectResourceDesc(&resource, make_surface(bytes.res.array.array)));
  show("a surface", resource.res.array.array == bytes.res.array.array);
  show_numbers("destroyed", {cudaDestroyTextureObject(texture), cudaDestroyTextureObject(texture),
                             cudaGetTextureObjectResourceDesc(&resource, texture)});
}

void show_driver() {
  CUarray rows = nullptr, volume = nullptr;
  CUDA_ARRAY_DESCRIPTOR flat{3, 3, CU_AD_FORMAT_UNSIGNED_INT8, 2};
  CUDA_ARRAY3D_DESCRIPTOR deep{3, 3, 2, CU_AD_FORMAT_SIGNED_INT16, 1, CUDA_ARRAY3D_SURFACE_LDST};
  show_numbers("driver's arrays", {cuArrayCreate(&rows, &flat), cuArray3DCreate(&volume, &deep),
                                   cuArray3DGetDescriptor(&deep, rows), deep.Format, deep.NumChannels,
                                   cuArrayGetDescriptor(&flat, volume), flat.Format});
  CUDA_MEMCPY3D box{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  box.srcMemoryType = CU_MEMORYTYPE_HOST;
  box.srcHost = letters;
  box.srcPitch = box.WidthInBytes = 6;
  box.srcHeight = box.Height = 3;
  box.Depth = 2;
  box.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  box.dstArray = volume;
  CUDA_MEMCPY2D plane{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  plane.srcMemoryType = plane.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  plane.srcArray = volume;
  plane.dstArray = rows;
  plane.WidthInBytes = 6;
  plane.Height = 3;
  std::string part(4, '.');
  show_numbers("driver's copies",
               {cuMemcpy3D(&box), cuMemcpy2DUnaligned(&plane), cuMemcpyHtoA(rows, 2, "XY", 2),
                cuMemcpyAtoH(part.data(), rows, 0, 4), cuMemcpyHtoA(rows, 2, letters, 6)});
  show("copied", text_of(reinterpret_cast<cudaArray_t>(rows)), part);

  CUDA_RESOURCE_DESC resource{};
  resource.res.array.hArray = volume;
  CUDA_TEXTURE_DESC sampling{};
  sampling.flags = CU_TRSF_NORMALIZED_COORDINATES;
  CUtexObject texture = 0;
  CUsurfObject surface = 0;
  cudaTextureDesc in_runtime{};
  show_numbers("driver's objects",
               {cuTexObjectCreate(&texture, &resource, &sampling, nullptr),
                cudaGetTextureObjectTextureDesc(&in_runtime, texture), in_runtime.readMode,
                in_runtime.normalizedCoords, cuTexObjectGetTextureDesc(&sampling, texture), sampling.flags,
                cuSurfObjectCreate(&surface, &resource), cuSurfObjectGetResourceDesc(&resource, surface),
                resource.res.array.hArray == volume ? 1 : 0, cuSurfObjectDestroy(surface),
                cuTexObjectDestroy(texture), cuArrayDestroy(volume), cuArrayDestroy(nullptr)});
}

}  // namespace

int main() {
  show_arrays();
  show_copies();
  show_objects();
  show_driver();
}
