// The C++ of template libraries, which the simulator's rewriter must see through without knowing any type.
#pragma once

#include <type_traits>

#include "show.hpp"

namespace modern_cpp {

template <class T>
struct Trait : std::false_type {};

template <class... Fields>
struct Record {
  template <class... Given, std::enable_if_t<sizeof...(Given) < sizeof...(Fields), int> = 0>
  __host__ __device__ explicit Record(Given... given) : sum((0 + ... + given)) {}

  template <class T>
    requires(std::is_integral_v<T> && sizeof(T) > 1) && requires(T one) { one + one; }
                                                      [[nodiscard]] __host__ __device__ int plus(T more) const
              requires std::is_signed_v<T> || requires { more - more; }
  {
    return sum + more;
  }

  int sum;
};

template <int width>
struct Lanes {
  __device__ static int count(int vote) { return __any_sync(__activemask(), vote) != 0 ? width : 0; }
};

template <bool is_full>
__device__ int valid_items(int left, float most) {
  const int items = (is_full || left > 8) ? most : static_cast<float>(left);  // NOLINT: it must convert
  return items;
}

#ifdef __CUDA_ARCH__
namespace device_alone {
struct Step {
  __device__ static int size() { return 3; }
};
constexpr int offset = 4;
}  // namespace device_alone

template <class T>
__global__ void add_step(T* out) {
  *out += device_alone::Step::size() + device_alone::offset;
}
#else
template <class T>
__global__ void add_step(T*) {}
#endif

__host__ __device__ constexpr int tile_size() {
#ifdef __CUDA_ARCH__
  return 6;
#else
  return 1;
#endif
}

#if __CUDA_ARCH__ >= 700
struct Tuning {
  static constexpr int padding = 0;
};
#else
struct Tuning {
  static constexpr int padding = 100;
};
#endif

__global__ void use_all(int* out, int one) {
  constexpr int tile = tile_size();
  const int table[] = {7, 8, 9};
  out[0] = Record<int, int, int>(one, 2).plus(4);
  out[1] = one > 0 ? table[Lanes<2>::count(one)] : 0;
  out[2] = valid_items<false>(one + 8, 1e20F);
  out[3] = tile + Tuning::padding;
}

inline void show_all() {
  const Results<int> results(5);
  use_all<<<1, 1>>>(results, 1);
  add_step<int><<<1, 1>>>(results + 4);
  results.show("modern C++");
}

}  // namespace modern_cpp

template <>
struct ::modern_cpp::Trait<int> : std::true_type {};
static_assert(modern_cpp::Trait<int>::value);
