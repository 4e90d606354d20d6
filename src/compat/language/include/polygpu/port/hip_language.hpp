// What HIP's kernel language has beyond CUDA's, on CUDA and the simulator.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/port/maskless_warp_functions.hpp>

#include <type_traits>

#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
#if defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#define __HIP_DEVICE_COMPILE__ 1
#endif

// HIP's own headers for NVIDIA GPUs have these.
#ifndef hipLaunchKernelGGL
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE
#define POLYGPU_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
  kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
#define hipLaunchKernelGGL(kernel, ...) POLYGPU_HIP_LAUNCH((kernel), __VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd
#endif
#define atomicAddNoRet atomicAdd

__device__ inline unsigned __lane_id() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) %
         static_cast<unsigned>(warpSize);
}

// ---- HIP's vector types have arithmetic. A program's own operators win over these templates.

namespace polygpu::port {

template <class V, class... Vectors>
inline constexpr bool is_one_of = (std::is_same_v<V, Vectors> || ...);

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // CUDA 13 would rather have double4_16a
#define POLYGPU_WIDTHS(name) name##1, name##2, name##3, name##4
template <class V>
concept Vector =
    is_one_of<V, POLYGPU_WIDTHS(char), POLYGPU_WIDTHS(uchar), POLYGPU_WIDTHS(short), POLYGPU_WIDTHS(ushort),
              POLYGPU_WIDTHS(int), POLYGPU_WIDTHS(uint), POLYGPU_WIDTHS(float), long2, ulong2, longlong2,
              ulonglong2, double2, double3, double4>;
#undef POLYGPU_WIDTHS
#pragma GCC diagnostic pop

template <class One, class Other>
concept VectorOperands = (Vector<One> && (std::is_same_v<One, Other> || std::is_arithmetic_v<Other>)) ||
                         (std::is_arithmetic_v<One> && Vector<Other>);

template <class Operand>
__host__ __device__ auto component(const Operand& operand, std::size_t index) {
  if constexpr (Vector<Operand>) {
    return (&operand.x)[index];
  } else {
    return operand;
  }
}

template <class One, class Other, class Combine>
__host__ __device__ auto by_component(const One& one, const Other& other, Combine combine) {
  std::conditional_t<Vector<One>, One, Other> result{};
  using Scalar = decltype(result.x);
  for (std::size_t i = 0; i < sizeof result / sizeof(Scalar); ++i)
    (&result.x)[i] = static_cast<Scalar>(
        combine(static_cast<Scalar>(component(one, i)), static_cast<Scalar>(component(other, i))));
  return result;
}

}  // namespace polygpu::port

#define POLYGPU_VECTOR_OPERATOR(op)                                                                      \
  template <class One, class Other>                                                                      \
    requires polygpu::port::VectorOperands<One, Other>                                                   \
  __host__ __device__ auto operator op(const One& one, const Other& other) {                             \
    return polygpu::port::by_component(one, other, [](auto left, auto right) { return left op right; }); \
  }                                                                                                      \
  template <polygpu::port::Vector One, class Other>                                                      \
    requires polygpu::port::VectorOperands<One, Other>                                                   \
  __host__ __device__ One& operator op##=(One & one, const Other & other) {                              \
    return one = one op other;                                                                           \
  }
POLYGPU_VECTOR_OPERATOR(+)
POLYGPU_VECTOR_OPERATOR(-)
POLYGPU_VECTOR_OPERATOR(*)
POLYGPU_VECTOR_OPERATOR(/)
#undef POLYGPU_VECTOR_OPERATOR

template <polygpu::port::Vector V>
__host__ __device__ V operator-(const V& vector) {
  return polygpu::port::by_component(vector, 0, [](auto value, auto) { return -value; });
}

template <polygpu::port::Vector V>
__host__ __device__ bool operator==(const V& one, const V& other) {
  for (std::size_t i = 0; i < sizeof one / sizeof one.x; ++i) {
    if (polygpu::port::component(one, i) != polygpu::port::component(other, i)) return false;
  }
  return true;
}
