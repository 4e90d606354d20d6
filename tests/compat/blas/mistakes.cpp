// What the simulator must report, and what it must not. Each ends in a wait, whose error is the status.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <map>

#include "../cuda/show.hpp"
#include "outcomes.hpp"

namespace {

void expect(bool condition) { CHECK(condition ? cudaSuccess : cudaErrorUnknown); }
void expect_success(int status) { expect(status == 0); }

float* ones_on_device(std::size_t count) {
  float* memory = nullptr;
  CHECK(cudaMalloc(&memory, count * sizeof(float)));
  CHECK(
      cudaMemcpy(memory, std::vector<float>(count, 1).data(), count * sizeof(float), cudaMemcpyHostToDevice));
  return memory;
}

/// OpenBLAS is not loaded under a limit that leaves it less than a gibibyte.
void leave_no_room_for_open_blas() {
  rlim_t pages = 0;
  CHECK(cudaFree(ones_on_device(1)));  // By then the checker has taken its address space.
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * static_cast<rlim_t>(getpagesize()) + (rlim_t{1} << 30);
  const rlimit limit{bytes, bytes};
  expect_success(setrlimit(RLIMIT_AS, &limit));
}

/// Doubles x in a graph that is launched twice. Alpha is the one of the capture.
void replay(BLAS(Handle_t) handle, cudaStream_t stream, float* x) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  float alpha = 2, sum = 0;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  expect_success(BLAS(Sscal)(handle, 4, &alpha, x, 1));
  CHECK(cudaStreamEndCapture(stream, &graph));
  alpha = 0;
  CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  for (int launch = 0; launch < 2; ++launch) CHECK(cudaGraphLaunch(executable, stream));
  expect_success(BLAS(Sasum)(handle, 4, x, 1, &sum));
  expect(sum == 16);
}

}  // namespace

int make_mistake(const std::string& name) {
  BLAS(Handle_t) handle = nullptr;
  cudaStream_t stream = nullptr;
  if (name == "no-library") leave_no_room_for_open_blas();
  expect_success(BLAS(Create)(&handle));
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  expect_success(BLAS(SetStream)(handle, stream));
  float *const a = ones_on_device(4), *const x = ones_on_device(4), *fresh = nullptr;
  CHECK(cudaMalloc(&fresh, 4 * sizeof(float)));
  CHECK(cudaDeviceSynchronize());
  const float one = 1, zero = 0;
  float on_host[4] = {};
  const auto plain = BLAS_CONSTANT(OP_N);
  const auto multiply = [&](const float* left, int lda, const float* beta, float* product) {
    expect_success(BLAS(Sgemm)(handle, plain, plain, 2, 2, 2, &one, left, lda, x, 2, beta, product, 2));
  };
  const auto solve_with_half_a_matrix = [&](BLAS(FillMode_t) fill) {
    CHECK(cudaMemcpyAsync(fresh + 1, a, sizeof(float), cudaMemcpyDeviceToDevice, stream));
    expect_success(BLAS(Strsv)(handle, fill, plain, BLAS_CONSTANT(DIAG_UNIT), 2, fresh, 2, x, 1));
  };
  const std::map<std::string, std::function<void()>> mistakes{
      {"leading-dimension", [&] { multiply(a, 1, &zero, fresh); }},
      {"host-matrix", [&] { multiply(on_host, 2, &zero, fresh); }},
      {"short-matrix", [&] { multiply(a, 3, &zero, fresh); }},
      {"device-scalar", [&] { multiply(a, 2, x, fresh); }},
      {"other-device",
       [&] {
         CHECK(cudaSetDevice(1));
         multiply(ones_on_device(4), 2, &zero, fresh);
       }},
      {"host-in-list",
       [&] {
         float** list = nullptr;
         CHECK(cudaMallocHost(&list, sizeof(float*)));
         *list = on_host;
         expect_success(
             BLAS(SgemmBatched)(handle, plain, plain, 2, 2, 2, &one, list, 2, list, 2, &zero, list, 2, 1));
       }},
      {"no-library",
       [&] {
         multiply(a, 2, &zero, fresh);
         CHECK(cudaMemcpyAsync(on_host, fresh, sizeof on_host, cudaMemcpyDeviceToHost, stream));
         expect(on_host[3] == 2);
         expect_success(BLAS(Sscal)(handle, 4, &one, x, 1));
       }},
      {"race",
       [&] {
         multiply(a, 2, &zero, fresh);
         CHECK(cudaMemset(a, 0, sizeof(float)));
       }},
      {"unwritten-sum", [&] { multiply(a, 2, &one, fresh); }},
      {"unwritten-triangle", [&] { solve_with_half_a_matrix(BLAS_CONSTANT(FILL_MODE_UPPER)); }},
      // These are none.
      {"overwritten", [&] { multiply(a, 2, &zero, fresh); }},
      {"written-triangle", [&] { solve_with_half_a_matrix(BLAS_CONSTANT(FILL_MODE_LOWER)); }},
      {"graph", [&] { replay(handle, stream, x); }}};
  mistakes.at(name)();
  CHECK(cudaStreamSynchronize(stream));
  return BLAS(Destroy)(handle);
}
