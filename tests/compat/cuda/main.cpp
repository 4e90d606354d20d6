// Host code in CUDA, beside polygpu's own.
#include <cublas_v2.h>

#include <polygpu/native.hpp>
#include <polygpu/polygpu.hpp>

#include "show.hpp"

namespace pg = polygpu;

namespace {

void show_crossing() {
  const pg::Device device = pg::Device::at(0);
  cudaStream_t theirs = nullptr;
  cudaEvent_t filled = nullptr;
  CHECK(cudaStreamCreate(&theirs));
  CHECK(cudaEventCreate(&filled));
  const Results<int> results(4);
  const auto view = pg::DeviceSpan<int>::borrow(device, results, 4);
  {
    const pg::Stream borrowed = pg::borrow(device, theirs);
    pg::DeviceBuffer<int> buffer(borrowed, 2);
    pg::fill(borrowed, buffer, 7);
    CHECK(cudaMemcpyAsync(results, buffer.data(), buffer.size_bytes(), cudaMemcpyDeviceToDevice, theirs));
  }
  CHECK(cudaEventRecord(filled, theirs));
  CHECK(cudaStreamDestroy(theirs));

  const pg::Stream ours(device);
  const pg::DeviceBuffer<int> after_the_stream_has_gone(ours, 2);
  ours.wait(pg::borrow(device, filled));
  pg::copy(ours, view.subspan(0, 1), view.subspan(3, 1));
  const pg::Event copied = ours.record();
  CHECK(cudaStreamWaitEvent(nullptr, pg::native_handle(copied)));
  results.show("streams, events and pointers cross");
  CHECK(cudaEventDestroy(filled));
}

void show_blas() {
  cublasHandle_t handle = nullptr;
  const float values[] = {1, 2, 3, 4, 5, 6};
  const float alpha = 2;
  const float beta = 0;
  const Results<float> a(6);
  const Results<float> c(4);
  const Results<float> batch(2);
  const int created = cublasCreate(&handle);
  const int set = cublasSetVector(6, sizeof(float), values, 1, a, 1);
  const int multiplied =
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, &alpha, a, 2, a, 2, &beta, c, 2);
  const int batched = cublasSgemmStridedBatched(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 3, &alpha, a, 3, 3, a,
                                                3, 0, &beta, batch, 1, 1, 2);
  c.show("sgemm");
  batch.show("batched");
  show("statuses", created, set, multiplied, batched, static_cast<int>(cublasDestroy(handle)));
}

}  // namespace

int main() {
  if (pg::discover().devices.empty()) return 77;
  show_launches();
  show_language();
  show_runtime();
  show_blas();
  show_crossing();
}
