// Kernels that a GPU ends with an error. In each, thread 37 of block 2 alone is at fault, and a comment names
// the case on the line that it must be blamed on.
#pragma once

#include <cstddef>
#include <cstring>

#define IS_CULPRIT (blockIdx.x * blockDim.x + threadIdx.x == 2 * 64 + 37)

__global__ void store_through(int* const* pointers) {
  *pointers[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // null wild impossible
}

__global__ void copy_after_barrier(char* to, const char* from, std::size_t bytes) {
  __syncthreads();
  if (IS_CULPRIT) memcpy(to, from, bytes);  // memcpy
  __syncthreads();
}

__global__ void call_through(void (*function)(), int* after) {
  if (IS_CULPRIT) {
    function();  // call
    *after = 1;
  }
}

// clang-format off
__device__ __noinline__ int descend(int* above, int depth) { int own[64]{*above}; return depth == 0 ? 0 : descend(own, depth - 1) + own[depth % 64]; }  // stack
// clang-format on
__global__ void recurse(int* result, int depth) {
  if (IS_CULPRIT) *result = descend(result, depth);
}

__global__ void load_vectors(const float* from, float4* to) {
  const int shift = IS_CULPRIT ? 1 : 0;
  to[blockIdx.x * blockDim.x + threadIdx.x] = *reinterpret_cast<const float4*>(from + shift);  // load
}

__global__ void store_pair(int2* to) {
  if (IS_CULPRIT) to[0] = make_int2(1, 2);  // store
}

__global__ void store_double(char* bytes) {
  if (IS_CULPRIT) *(double*)(bytes + 4) = 1;  // double
}

__global__ void add_atomically(int* counter) {
  if (IS_CULPRIT) atomicAdd(counter, 1);  // atomic
}

__global__ void load_in_ptx(const float* from, float* to) {
  if (IS_CULPRIT) asm("ld.v2.f32 {%0, %1}, [%2+4];" : "=f"(to[0]), "=f"(to[1]) : "l"(from));  // ptx_load
}

/// A GPU lets this one write to whatever is there.
__global__ void store_at_an_offset() {
  if (IS_CULPRIT) asm volatile("st.shared.u32 [%0], 1;" : : "r"(threadIdx.x * 4));  // ptx_shared
}

// The rewriter does not mark these two.
#ifdef __NVCC__
using Floats = float4;
#else
using Floats = float __attribute__((vector_size(16)));
#endif
__global__ void copy_register(const Floats* from, Floats* to) {
  if (IS_CULPRIT) *to = *from;  // register
}

__global__ void add_members(const double2* pair, double* sum) {
  if (IS_CULPRIT) *sum = pair->x + pair->y;  // members
}
