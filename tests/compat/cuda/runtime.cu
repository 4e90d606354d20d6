// The runtime's calls.
#include <cuda.h>
#include <cuda_profiler_api.h>

#include <numeric>

#include "show.hpp"

#if !defined(cudaStreamDefault) || cudaEventDisableTiming != 2
#error "CUDA's flags are macros"
#endif

namespace {

__managed__ int managed_total = 5;
__device__ int stored;

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void add_to_total(const int* value) { managed_total += *value; }

void show_errors() {
  void* memory = nullptr;
  const cudaError_t refused = cudaMalloc(&memory, std::size_t{1} << 60);
  CHECK(cudaDeviceSynchronize());
  const cudaError_t peeked = cudaPeekAtLastError();
  const cudaError_t taken = cudaGetLastError();
  show("the last error waits to be read", cudaGetErrorName(refused), peeked == refused, taken == refused,
       cudaGetErrorName(cudaGetLastError()));
  show("no such device", cudaGetErrorName(cudaSetDevice(999)));
  static_cast<void>(cudaGetLastError());
}

void show_properties() {
  cudaDeviceProp properties;
  int warp = 0, blocks = 0, grid = 0, threads = 0;
  CHECK(cudaGetDeviceProperties(&properties, 0));
  CHECK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append, 256, 0));
  CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &threads, append));
  CHECK(cudaProfilerStop());
  show("properties", properties.warpSize == warp, properties.maxThreadsPerBlock, properties.unifiedAddressing,
       blocks * 256 == properties.maxThreadsPerMultiProcessor, grid % properties.multiProcessorCount,
       CUDA_VERSION >= 12000);
}

void show_ordering() {
  const Results<int> number(1);
  cudaStream_t blocking = nullptr, apart = nullptr;
  cudaEvent_t event = nullptr;
  CHECK(cudaStreamCreate(&blocking));
  CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  append<<<1, 1, 0, blocking>>>(number, 1);
  append<<<1, 1, 0, cudaStreamDefault>>>(number,
                                         2);  // NOLINT(modernize-use-nullptr): the flag is a literal 0
  append<<<1, 1, 0, blocking>>>(number, 3);
  CHECK(cudaEventRecord(event, blocking));
  CHECK(cudaStreamWaitEvent(apart, event));
  append<<<1, 1, 0, apart>>>(number, 4);
  int calls = 0;
  CHECK(cudaLaunchHostFunc(apart, [](void* count) { ++*static_cast<int*>(count); }, &calls));
  CHECK(cudaStreamSynchronize(apart));
  show("callbacks", calls);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, blocking>>>(number, 5);
  CHECK(cudaEventRecord(event, blocking));
  CHECK(cudaStreamWaitEvent(apart, event));
  append<<<1, 1, 0, apart>>>(number, 6);
  CHECK(cudaEventRecord(event, apart));
  CHECK(cudaStreamWaitEvent(blocking, event));
  CHECK(cudaStreamEndCapture(blocking, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int replay = 0; replay < 2; ++replay) CHECK(cudaGraphLaunch(executable, blocking));
  number.show("streams and a graph");
  CHECK(cudaGraphExecDestroy(executable));
  CHECK(cudaGraphDestroy(graph));

  CHECK(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
  const cudaError_t waited = cudaStreamSynchronize(blocking);
  show("waiting spoils a capture", cudaGetErrorName(waited),
       cudaGetErrorName(cudaStreamEndCapture(blocking, &graph)));
  static_cast<void>(cudaGetLastError());
  CHECK(cudaEventDestroy(event));
  CHECK(cudaStreamDestroy(blocking));
  CHECK(cudaStreamDestroy(apart));
}

int type_of(const void* memory) {
  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type;
}

void show_memory() {
  std::vector<int> registered(1024, 1);
  int *mapped = nullptr, *alias = nullptr, *managed = nullptr, *ordered = nullptr;
  CHECK(cudaHostRegister(registered.data(), registered.size() * sizeof(int), cudaHostRegisterMapped));
  CHECK(cudaHostAlloc(&mapped, sizeof(int), cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&alias, mapped, 0));
  CHECK(cudaMallocManaged(&managed, sizeof(int)));
  CHECK(cudaMallocAsync(&ordered, sizeof(int), nullptr));
  show("kinds of memory", type_of(&mapped), type_of(&registered[9]), type_of(mapped), type_of(ordered),
       type_of(managed));
  *mapped = 20;
  *managed = 300;
  CHECK(cudaMemcpyAsync(ordered, registered.data(), sizeof(int), cudaMemcpyDefault));
  for (const int* value : {alias, managed, ordered}) add_to_total<<<1, 1>>>(value);
  CHECK(cudaFreeAsync(ordered, nullptr));
  CHECK(cudaDeviceSynchronize());
  show("their sum", managed_total);
  CHECK(cudaHostUnregister(registered.data()));
  CHECK(cudaFreeHost(mapped));
  CHECK(cudaFree(managed));
}

// HIP refuses each of these.
void show_lenient_calls() {
  unsigned flags = 1;
  int value = 6;
  CHECK(cudaStreamGetFlags(nullptr, &flags));
  CHECK(cudaFreeAsync(nullptr, nullptr));
  CHECK(cudaMemcpyToSymbol(stored, &value, sizeof value, 0, cudaMemcpyKind::cudaMemcpyDefault));
  value = 0;
  CHECK(cudaMemcpyFromSymbol(&value, stored, sizeof value, 0, cudaMemcpyDefault));
  show("what only CUDA allows", flags, type_of(nullptr), value);
}

void show_boxes() {
  std::vector<char> letters(24);
  std::iota(letters.begin(), letters.end(), 'a');
  cudaMemcpy3DParms box{};
  box.srcPtr = make_cudaPitchedPtr(letters.data(), 4, 4, 3);
  box.srcPos = make_cudaPos(1, 1, 0);
  box.extent = make_cudaExtent(2, 2, 2);
  box.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMalloc3D(&box.dstPtr, box.extent));
  CHECK(cudaMemcpy3D(&box));
  CHECK(cudaMemset2D(box.dstPtr.ptr, box.dstPtr.pitch, '-', 1, 3));
  char back[9] = {};
  CHECK(cudaMemcpy2D(back, 2, box.dstPtr.ptr, box.dstPtr.pitch, 2, 4, cudaMemcpyDeviceToHost));
  show("pitched", back);
  CHECK(cudaFree(box.dstPtr.ptr));
}

}  // namespace

void show_runtime() {
  show_errors();
  show_properties();
  show_ordering();
  show_memory();
  show_lenient_calls();
  show_boxes();
}
