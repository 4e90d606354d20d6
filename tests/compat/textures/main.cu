// Textures and surfaces in kernels. With an argument, it makes that one of the mistakes in reports.txt.
#include <string>

#include "sampling.cuh"

void show_hip_dialect();

namespace {

__global__ void read_surfaces(cudaSurfaceObject_t plane, cudaSurfaceBoundaryMode mode, int* results) {
  results[0] = surf2Dread<int>(plane, 4, 1, mode);
  results[1] = surf2Dread<int>(plane, -4, 1, mode);
  results[2] = surf2Dread<int>(plane, 12, 5, mode);
  results[3] = surf2Dread<unsigned char>(plane, 12, 0, mode);
  int2 pair;
  surf2Dread(&pair, plane, 8, 1, mode);
  results[4] = pair.y;
  surf2Dwrite(-1 - mode, plane, 40, -3, mode);
  results[5] = surf2Dread<int>(plane, 8, 0);
}

struct Surfaces {
  cudaSurfaceObject_t line, volume, lines, planes, cube, cubes;
};

__global__ void write_each_kind(Surfaces all) {
  surf1Dwrite(101, all.line, 4);
  surf3Dwrite(102, all.volume, 4, 0, 1);
  surf1DLayeredwrite(103, all.lines, 4, 1);
  surf2DLayeredwrite(104, all.planes, 0, 1, 1);
  surfCubemapwrite(105, all.cube, 4, 1, 4);
  surfCubemapLayeredwrite(106, all.cubes, 0, 1, 9);
}

__global__ void read_each_kind(Surfaces all, int* results) {
  results[0] = surf1Dread<int>(all.line, 8);
  results[1] = surf3Dread<int>(all.volume, 4, 1, 7, cudaBoundaryModeClamp);
  results[2] = surf1DLayeredread<int>(all.lines, 0, 1);
  results[3] = surf2DLayeredread<int>(all.planes, 4, 0, -1, cudaBoundaryModeClamp);
  results[4] = surfCubemapread<int>(all.cube, 0, 1, 5);
  results[5] = surfCubemapLayeredread<int>(all.cubes, 4, 0, 7);
}

__global__ void write_at(cudaSurfaceObject_t plane, int x_bytes) { surf2Dwrite(1, plane, x_bytes, 0); }

/// Its texels count from 1.
cudaArray_t numbered_array(cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array = make_array(cudaCreateChannelDesc<int>(), extent, flags | cudaArraySurfaceLoadStore);
  int numbers[48];
  for (int at = 0; at < 48; ++at) numbers[at] = at + 1;
  const cudaMemcpy3DParms copy = upload_to(array, numbers);
  CHECK(cudaMemcpy3D(&copy));
  return array;
}

int place_of_written_texel(cudaArray_t array) {
  int texels[48] = {};
  cudaMemcpy3DParms copy = upload_to(array, texels);
  std::swap(copy.srcArray, copy.dstArray);
  std::swap(copy.srcPtr, copy.dstPtr);
  copy.kind = cudaMemcpyDeviceToHost;
  CHECK(cudaMemcpy3D(&copy));
  int place = 0;
  while (place < 48 && texels[place] < 100) ++place;
  return place;
}

void show_surfaces() {
  const Results<int> results(6);
  for (const cudaSurfaceBoundaryMode mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp}) {
    read_surfaces<<<1, 1>>>(make_surface(numbered_array({3, 3, 0})), mode, results);
    results.show("beyond a surface");
  }
  cudaArray_t arrays[] = {numbered_array({3, 0, 0}),
                          numbered_array({2, 2, 2}),
                          numbered_array({3, 0, 2}, cudaArrayLayered),
                          numbered_array({2, 2, 3}, cudaArrayLayered),
                          numbered_array({2, 2, 6}, cudaArrayCubemap),
                          numbered_array({2, 2, 12}, cudaArrayCubemap | cudaArrayLayered)};
  const Surfaces all{make_surface(arrays[0]), make_surface(arrays[1]), make_surface(arrays[2]),
                     make_surface(arrays[3]), make_surface(arrays[4]), make_surface(arrays[5])};
  read_each_kind<<<1, 1>>>(all, results);
  results.show("each kind of surface");
  write_each_kind<<<1, 1>>>(all);
  for (cudaArray_t array : arrays) show("written", place_of_written_texel(array));
}

int make_mistake(const std::string& mistake) {
  cudaArray_t array = mistake == "unwritten" || mistake == "written"
                          ? make_array(cudaCreateChannelDesc<int>(), {3, 3, 0})
                          : numbered_array({3, 3, 0});
  const cudaTextureObject_t texture = make_texture(resource_of(array));
  const Results<float4> points(1);
  cudaStream_t other = nullptr;
  CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  const cudaSurfaceObject_t surface = make_surface(array);
  CHECK(cudaDeviceSynchronize());

  if (mistake == "beyond") write_at<<<1, 1>>>(surface, 12);
  if (mistake == "texels-for-bytes") write_at<<<1, 1>>>(surface, 1);
  if (mistake == "written") write_at<<<1, 1>>>(surface, 0);
  if (mistake == "race") write_at<<<1, 1, 0, other>>>(surface, 0);
  if (mistake == "elsewhere") write_at<<<1, 1, 0, other>>>(surface, 4);
  if (mistake == "freed" || mistake == "freed-twice") CHECK(cudaFreeArray(array));
  if (mistake == "destroyed") CHECK(cudaDestroyTextureObject(texture));
  if (mistake == "reset") CHECK(cudaDeviceReset());
  if (mistake == "freed-twice" || mistake == "reset") CHECK(cudaFreeArray(array));
  if (mistake == "compressed")
    make_array(cudaCreateChannelDesc<cudaChannelFormatKindUnsignedBlockCompressed1>(), {4, 4, 0});
  fetch_all<<<1, 1>>>(texture, Fetch::plane, points);
  CHECK(cudaDeviceSynchronize());
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count > 1) return make_mistake(arguments[1]);
  RandomTextures random;
  show_geometries(random);
  show_formats(random);
  show_plain_memory(random);
  show_approximations();
  show_surfaces();
  show_hip_dialect();
}
