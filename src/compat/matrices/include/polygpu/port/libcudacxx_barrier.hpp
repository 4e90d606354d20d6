// What AMD GPUs get of libcu++'s <cuda/barrier>: a block's barrier, and the copies that it waits for. Those
// end at once. The code also runs on the simulator, whose tests use it in the place of libcu++.
#pragma once

#include <polygpu/port/split_barrier.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

// libhipcxx has the scopes, if it is installed.
#if defined(POLYGPU_PORT_ON_HIP) && __has_include(<cuda/atomic>)
#include <cuda/atomic>
#else
namespace cuda {
enum thread_scope {
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 10
};
}
#endif

namespace cuda {

/// A number of bytes, with the promise that it and both addresses of its copy are multiples of `alignment`.
template <::std::size_t alignment>
struct aligned_size_t {
  static constexpr ::std::size_t align = alignment;
  ::std::size_t value;

  __host__ __device__ constexpr explicit aligned_size_t(::std::size_t bytes) : value(bytes) {}
  __host__ __device__ constexpr operator ::std::size_t() const { return value; }
};

enum class async_contract_fulfillment : ::std::uint8_t { none, async };

template <thread_scope scope>
class barrier {
  static_assert(scope == thread_scope_block, "on AMD GPUs, cuda::barrier has only the scope of a block");
  using Where = polygpu::SourceLocation;

 public:
  using arrival_token = polygpu::port::split_barrier::Token;

  barrier() = default;
  __device__ explicit barrier(::std::ptrdiff_t expected) { init(this, expected); }
  barrier(const barrier&) = delete;
  barrier& operator=(const barrier&) = delete;

  friend __device__ void init(barrier* made, ::std::ptrdiff_t expected) {
    polygpu::port::split_barrier::start(&made->state_, expected);
  }
  __host__ __device__ static constexpr ::std::ptrdiff_t max() {
    return polygpu::port::split_barrier::most_threads;
  }

  __device__ arrival_token arrive(::std::ptrdiff_t arrivals = 1) {
    return polygpu::port::split_barrier::count_down(&state_, {.arrivals = static_cast<unsigned>(arrivals)});
  }
  __device__ void arrive_and_drop() {
    polygpu::port::split_barrier::count_down(&state_, {.arrivals = 1, .drops = true});
  }

  __device__ void wait(arrival_token&& token, Where where = Where::current()) const {
    polygpu::port::split_barrier::await_end(&state_, token, where);
  }
  __device__ void wait_parity(bool parity, Where where = Where::current()) const {
    wait(arrival_token{parity}, where);
  }
  __device__ void arrive_and_wait(Where where = Where::current()) { wait(arrive(), where); }

 private:
  polygpu::port::split_barrier::State state_;
};

}  // namespace cuda

namespace polygpu::port::copies {

template <class Size>
inline constexpr std::size_t promised_alignment = 1;
template <std::size_t alignment>
inline constexpr std::size_t promised_alignment<cuda::aligned_size_t<alignment>> = alignment;

/// Whether a cuda::memcpy_async may be bound to it.
template <class>
inline constexpr bool can_wait = false;
template <cuda::thread_scope scope>
inline constexpr bool can_wait<cuda::barrier<scope>> = true;

/// Thread `rank` of so many copies its share, in the widest pieces that the alignment allows.
template <std::size_t promised, std::size_t piece = 16>
POLYGPU_PTX_INLINED void copy_share(void* to, const void* from, std::size_t bytes, std::size_t rank,
                                    std::size_t threads) {
  if constexpr (piece > promised) {
    if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes) % piece != 0)
      return copy_share<promised, piece / 4>(to, from, bytes, rank, threads);
  }
  using Piece = ptx::Vector<ptx::u8, piece>;
  for (std::size_t i = rank; i < bytes / piece; i += threads)
    ptx::platform::weak_store(static_cast<Piece*>(to) + i,
                              ptx::platform::weak_load<Piece>(static_cast<const Piece*>(from) + i));
}

}  // namespace polygpu::port::copies

namespace cuda {

template <class Size, class Waiter>
  requires polygpu::port::copies::can_wait<Waiter>
POLYGPU_PTX_INLINED async_contract_fulfillment memcpy_async(void* to, const void* from, Size bytes, Waiter&) {
  polygpu::port::copies::copy_share<polygpu::port::copies::promised_alignment<Size>>(to, from, bytes, 0, 1);
  return async_contract_fulfillment::none;
}

template <class Group, class Size, class Waiter>
  requires polygpu::port::copies::can_wait<Waiter>
POLYGPU_PTX_INLINED async_contract_fulfillment memcpy_async(const Group& group, void* to, const void* from,
                                                            Size bytes, Waiter&) {
  polygpu::port::copies::copy_share<polygpu::port::copies::promised_alignment<Size>>(
      to, from, bytes, group.thread_rank(), group.size());
  return async_contract_fulfillment::none;
}

}  // namespace cuda
