#pragma once

#include <cuda_runtime.h>

#include "cases.hpp"

namespace test {

inline constexpr int size = 128;

using enum polygpu::checker::Kind;
using enum Form;

/// Zeroed ints, which are freed when the devices are done.
class Ints {
 public:
  enum Space { device, unwritten, pinned, managed };

  explicit Ints(Space space = device) : space_(space) {
    const std::size_t bytes = size * sizeof(int);
    space == pinned    ? cudaMallocHost(&data_, bytes)
    : space == managed ? cudaMallocManaged(&data_, bytes)
                       : cudaMalloc(&data_, bytes);
    if (space != unwritten) cudaMemset(data_, 0, bytes);
    cudaDeviceSynchronize();
  }
  Ints(const Ints&) = delete;
  Ints& operator=(const Ints&) = delete;
  ~Ints() { space_ == pinned ? cudaFreeHost(data_) : cudaFree(data_); }

  operator int*() const { return data_; }

 private:
  Space space_;
  int* data_ = nullptr;
};

class Queue {
 public:
  explicit Queue(unsigned flags = cudaStreamNonBlocking) {
    cudaStreamCreateWithFlags(&stream_, flags);
    cudaEventCreateWithFlags(&event_, cudaEventDisableTiming);
  }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
    cudaEventDestroy(event_);
  }

  operator cudaStream_t() const { return stream_; }
  void wait_for(const Queue& other) const {
    cudaEventRecord(other.event_, other);
    cudaStreamWaitEvent(stream_, other.event_);
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

template <class Body>
__global__ void run_body(Body body) {
  body(static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

inline void write(int* values, cudaStream_t stream = nullptr) {
  run_body<<<2, size / 2, 0, stream>>>([=] __device__(int i) { values[i] = i; });
}

inline void read(const int* values, cudaStream_t stream = nullptr) {
  run_body<<<2, size / 2, 0, stream>>>([=] __device__(int i) {
    if (values[i] == 1 << 30) __trap();
  });
}

}  // namespace test
