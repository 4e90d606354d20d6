// The functions on bits and on masks of lanes that only HIP has, on CUDA and the simulator.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace polygpu::port::bit_fields {

/// As on AMD GPUs, an offset or a width is taken modulo the bits of the word.
template <class Word>
__device__ unsigned wrapped(unsigned count) {
  return count % (8 * sizeof(Word));
}

template <class Word>
__device__ Word low_bits(unsigned width) {
  return (Word{1} << wrapped<Word>(width)) - 1;
}

template <class Word>
__device__ Word extract(Word word, unsigned offset, unsigned width) {
  return (word >> wrapped<Word>(offset)) & low_bits<Word>(width);
}

template <class Word>
__device__ Word insert(Word word, Word field, unsigned offset, unsigned width) {
  const Word place = low_bits<Word>(width) << wrapped<Word>(offset);
  return (word & ~place) | ((field << wrapped<Word>(offset)) & place);
}

}  // namespace polygpu::port::bit_fields

__device__ inline unsigned __bitextract_u32(unsigned word, unsigned offset, unsigned width) {
  return polygpu::port::bit_fields::extract(word, offset, width);
}
__device__ inline std::uint64_t __bitextract_u64(std::uint64_t word, unsigned offset, unsigned width) {
  return polygpu::port::bit_fields::extract(word, offset, width);
}
__device__ inline unsigned __bitinsert_u32(unsigned word, unsigned field, unsigned offset, unsigned width) {
  return polygpu::port::bit_fields::insert(word, field, offset, width);
}
__device__ inline std::uint64_t __bitinsert_u64(std::uint64_t word, std::uint64_t field, unsigned offset,
                                                unsigned width) {
  return polygpu::port::bit_fields::insert(word, field, offset, width);
}

/// The place of the lowest set bit, or all ones if there is none.
__device__ inline unsigned __lastbit_u32_u64(std::uint64_t word) {
  return static_cast<unsigned>(__ffsll(static_cast<long long>(word)) - 1);
}

__device__ inline unsigned __lane_id() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) %
         static_cast<unsigned>(warpSize);
}

__device__ inline std::uint64_t __lanemask_eq() { return std::uint64_t{1} << __lane_id(); }

// These two count only the lanes that reach the call together.
__device__ inline std::uint64_t __lanemask_lt() { return __activemask() & (__lanemask_eq() - 1); }
__device__ inline std::uint64_t __lanemask_gt() {
  return __activemask() & (~std::uint64_t{1} << __lane_id());
}
