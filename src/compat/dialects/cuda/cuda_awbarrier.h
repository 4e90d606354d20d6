// The barrier of cuda_awbarrier_primitives.h as a class.
#pragma once

#include <cuda_awbarrier_primitives.h>

#ifdef POLYGPU_DEVICE_SOURCE
namespace nvcuda::experimental {

class awbarrier {
  using Where = polygpu::SourceLocation;

 public:
  class arrival_token {
   public:
    arrival_token() = default;
    __device__ uint32_t pending_count() const { return __mbarrier_token_pending_count(token_); }

   private:
    friend awbarrier;
    __device__ explicit arrival_token(__mbarrier_token_t token) : token_(token) {}

    __mbarrier_token_t token_;
  };

  awbarrier() = default;
  awbarrier(const awbarrier&) = delete;
  awbarrier& operator=(const awbarrier&) = delete;

  __host__ __device__ static constexpr uint32_t max() { return __mbarrier_maximum_count(); }

  __device__ arrival_token arrive() { return arrival_token(__mbarrier_arrive(&state_)); }
  __device__ arrival_token arrive_and_drop() { return arrival_token(__mbarrier_arrive_and_drop(&state_)); }

  __device__ void wait(arrival_token token, Where where = Where::current()) {
    polygpu::port::split_barrier::await_end(&state_, token.token_, where);
  }
  __device__ void arrive_and_wait(Where where = Where::current()) { wait(arrive(), where); }

  __device__ bool timed_wait(arrival_token token, uint32_t cycles) {
    return ends_within(token.token_, cycles);
  }
  __device__ bool timed_wait_parity(bool parity, uint32_t cycles) { return ends_within(parity, cycles); }
  __device__ bool try_wait(arrival_token token, uint32_t nanoseconds) {
    return __mbarrier_try_wait(&state_, token.token_, nanoseconds);
  }
  __device__ bool try_wait_parity(bool parity, uint32_t nanoseconds) {
    return __mbarrier_try_wait_parity(&state_, parity, nanoseconds);
  }

 private:
  friend __device__ void init(awbarrier* barrier, uint32_t expected);

  __device__ bool ends_within(__mbarrier_token_t phase, uint32_t cycles) {
    const long long start = clock64();
    while (!__mbarrier_test_wait(&state_, phase)) {
      if (clock64() - start >= cycles) return false;
    }
    return true;
  }

  __mbarrier_t state_;
};

__device__ inline void init(awbarrier* barrier, uint32_t expected) {
  __mbarrier_init(&barrier->state_, expected);
}
__device__ inline void inval(awbarrier*) {}

}  // namespace nvcuda::experimental
#endif
