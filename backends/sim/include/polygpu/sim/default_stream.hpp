#pragma once

#include <polygpu/sim/runtime_api.h>

namespace polygpu::sim {

/// Gives the null stream its meaning in the calling file, for the time of a call.
template <bool per_thread>
class NullStreamMeans {
 public:
  NullStreamMeans() = default;
  NullStreamMeans(const NullStreamMeans&) = delete;
  NullStreamMeans& operator=(const NullStreamMeans&) = delete;
  ~NullStreamMeans() { polygpuSimUsePerThreadStream(before_); }

 private:
  bool before_ = polygpuSimUsePerThreadStream(per_thread);
};

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
constexpr bool uses_per_thread_stream = true;
#else
constexpr bool uses_per_thread_stream = false;
#endif

using DefaultStreamRule = NullStreamMeans<uses_per_thread_stream>;

}  // namespace polygpu::sim
