// The copies of cuda_pipeline_primitives.h, with a class that counts their batches.
#pragma once

#include <cuda_awbarrier.h>
#include <cuda_pipeline_primitives.h>

#ifdef POLYGPU_DEVICE_SOURCE
#include <type_traits>

namespace nvcuda::experimental {

class pipeline {
 public:
  pipeline() = default;
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  /// Returns the batch's number.
  __device__ size_t commit() {
    __pipeline_commit();
    return batches_++;
  }
  POLYGPU_PTX_INLINED void commit_and_wait() { wait(commit()); }
  POLYGPU_PTX_INLINED void wait(size_t batch) {
    __pipeline_wait_prior(batch < batches_ ? batches_ - batch - 1 : 0);
  }
  template <unsigned left>
  POLYGPU_PTX_INLINED void wait_prior() {
    __pipeline_wait_prior(left);
  }

  /// For an awbarrier or libcu++'s barrier. The copies end now, and so before its phase does.
  template <class Barrier>
  POLYGPU_PTX_INLINED void arrive_on(Barrier&) {
    polygpu::port::ptx::wait_for_all_copies();
  }

 private:
  size_t batches_ = 0;
};

template <size_t count, class T>
__device__ auto segment(T* first) -> T (*)[count] {
  return reinterpret_cast<T(*)[count]>(first);
}

/// Only a copy from global to shared memory can be asynchronous. The elements that the source lacks become
/// zeros.
template <class T, size_t count, size_t source_count>
POLYGPU_PTX_INLINED void memcpy_async(T (*to)[count], const T (*from)[source_count], pipeline&) {
  static_assert(sizeof *to == 4 || sizeof *to == 8 || sizeof *to == 16, "a segment has 4, 8 or 16 bytes");
  static_assert(source_count <= count, "the source must fit the destination");
  if (std::is_trivially_copyable_v<T> && __isShared(to) != 0 && __isGlobal(from) != 0)
    return __pipeline_memcpy_async(to, from, sizeof *to, sizeof *to - sizeof *from);
  for (size_t i = 0; i < count; ++i) (*to)[i] = i < source_count ? (*from)[i] : T();
}

template <class T>
POLYGPU_PTX_INLINED void memcpy_async(T& to, const T& from, pipeline&) {
  constexpr size_t piece = alignof(T) < 16 ? alignof(T) : 16;
  if (!std::is_trivially_copyable_v<T> || piece < 4 || __isShared(&to) == 0 || __isGlobal(&from) == 0) {
    to = from;
    return;
  }
  for (size_t done = 0; done < sizeof(T); done += piece)
    __pipeline_memcpy_async(reinterpret_cast<char*>(&to) + done, reinterpret_cast<const char*>(&from) + done,
                            piece);
}

}  // namespace nvcuda::experimental
#endif
