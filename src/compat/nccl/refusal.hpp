#pragma once

#include <nccl.h>

#include <string>

#include "common/text.hpp"

namespace polygpu::port::nccl {

/// Ends a call, which prints the cause and returns the result.
struct Refusal {
  ncclResult_t result;
  std::string cause;
};

template <class... Cause>
[[noreturn]] void refuse(ncclResult_t result, const Cause&... cause) {
  throw Refusal{result, text::concat(cause...)};
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) refuse(ncclUnhandledCudaError, cudaGetErrorString(error));
}

/// Makes a device the calling thread's for a while.
class OnDevice {
 public:
  explicit OnDevice(int device) {
    check(cudaGetDevice(&before_));
    check(cudaSetDevice(device));
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { static_cast<void>(cudaSetDevice(before_)); }

 private:
  int before_ = 0;
};

}  // namespace polygpu::port::nccl
