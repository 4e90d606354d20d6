#include <hip/hip_runtime.h>

#ifdef POLYGPU_PORT_ON_HIP
#include <polygpu/port/hip_textures.hpp>  // ROCm's own do not build for a GPU with no texture unit.
#endif

#include <cstdio>

namespace {

__global__ void copy_flipped(hipTextureObject_t from, hipSurfaceObject_t to) {
  const int x = static_cast<int>(threadIdx.x);
  surf2Dwrite(tex2D<uchar2>(from, static_cast<float>(3 - x), 0), to, 2 * x, 0);
}

}  // namespace

void show_hip_dialect() {
  int failures = 0;
  const auto call = [&](hipError_t error) { failures += error != hipSuccess ? 1 : 0; };
  char letters[9] = "abcdefgh";
  const hipChannelFormatDesc channels = hipCreateChannelDesc<uchar2>();
  hipArray* from = nullptr;
  hipArray_t to = nullptr;
  call(hipMallocArray(&from, &channels, 4, 1, hipArrayDefault));
  call(hipMallocArray(&to, &channels, 4, 1, hipArraySurfaceLoadStore));
  hipMemcpy3DParms upload{};
  upload.srcPtr = make_hipPitchedPtr(letters, 8, 4, 1);
  upload.dstArray = from;
  upload.extent = make_hipExtent(4, 1, 1);
  upload.kind = hipMemcpyHostToDevice;
  call(hipMemcpy3D(&upload));

  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = from;
  hipTextureDesc sampling{};
  sampling.addressMode[0] = hipAddressModeClamp;
  hipTextureObject_t texture = 0;  // NOLINT(modernize-use-nullptr)
  call(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  resource.res.array.array = to;
  hipSurfaceObject_t surface{};
  call(hipCreateSurfaceObject(&surface, &resource));
  copy_flipped<<<1, 4>>>(texture, surface);
  call(hipMemcpy2DFromArray(letters, 8, to, 0, 0, 8, 1, hipMemcpyDeviceToHost));

  if (texture != 0) call(hipDestroyTextureObject(texture));  // NOLINT(modernize-use-nullptr)
#ifdef hipCreateTextureObject  // HIP's own headers for NVIDIA GPUs have an integer here.
  texture = nullptr;
  failures += texture == nullptr && surface != nullptr ? 0 : 1;
#endif
  call(hipDestroySurfaceObject(surface));
  call(hipFreeArray(from));
  call(hipFreeArray(to));
  std::printf("HIP: %s, %d failures\n", letters, failures);
}
