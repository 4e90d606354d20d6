// The kernels that turn float32 lines into pairs of float16, and decide whether that is accurate enough.
//
// Each line is scaled by the power of two that brings its largest element into [2^14, 2^15). An element of at
// least 2^-2 then keeps 22 bits in its two halves. A smaller one is "lossy": it is off by up to 2^-25, which
// puts up to 2^-10 into a sum. That is harmless if the sum is large anyway: where both lines have "large"
// elements, of 2^7 or more, at four places for each lossy element, the damage stays below 2^-26 of that
// element of |A||B|.
#pragma once

#include <polygpu/half.hpp>
#include <polygpu/kernel/launch.hpp>
#include <polygpu/kernel/warp.hpp>

#include <cstddef>
#include <cstdint>

#include "matmul/lines.hpp"
#include "seam/split_product.hpp"

namespace polygpu::detail::split {

/// A block works on a square of an operand with this side, in elements.
constexpr unsigned square_size = 64;
constexpr unsigned block_threads = 256;
constexpr unsigned threads_per_line = square_size / 8;  // each takes a Half8
constexpr unsigned check_threads = 1024;

// The figures of the bound above.
constexpr int top_exponent = 14;
constexpr float least_large = 0x1p7F;
constexpr float least_exact = 0x1p-2F;
constexpr std::size_t large_places_per_lossy = 4;
/// A line whose largest element is below 2 to this power is not scaled, and the product is computed plainly.
constexpr int least_scalable_exponent = -100;

constexpr float least_normal_half = 0x1p-14F;
/// Except for a backend's own kernel, low halves are stored times 2^11, which keeps them normal: some tensor
/// cores flush subnormals.
constexpr float low_scale = 0x1p11F;

// The bits of a float32.
constexpr int mantissa_bits = 23;
constexpr int exponent_bias = 127;
constexpr unsigned magnitude_mask = 0x7fffffffU;
constexpr unsigned infinity_bits = 0x7f800000U;

// Two counts share a word while a line's threads add them up: the lossy elements above, those not large
// below.
constexpr int lossy_shift = 16;
constexpr unsigned not_large_mask = (1U << lossy_shift) - 1;

struct LineStatistics {
  /// The bits of the largest magnitude, which order like the numbers and put infinities and NaN on top.
  unsigned largest_bits;
  unsigned not_large;  ///< How many elements are below least_large, once scaled.
  unsigned lossy;      ///< How many are below least_exact, and not zero.
};

/// A or B, with its parts of the scratch memory.
struct Operand {
  Lines<float> lines;
  std::size_t padded_count;
  std::size_t padded_depth;
  LineStatistics* statistics;
  int* exponents;
  Half* halves;
};

struct alignas(16) Half8 {
  Half values[8];
};

POLYGPU_DEVICE inline bool can_be_scaled(unsigned largest_bits) {
  constexpr unsigned least_bits = (exponent_bias + least_scalable_exponent) << mantissa_bits;
  return largest_bits == 0 || (largest_bits >= least_bits && largest_bits < infinity_bits);
}

/// The power of two that a line is divided by.
POLYGPU_DEVICE inline int exponent_of(unsigned largest_bits) {
  return largest_bits != 0 && can_be_scaled(largest_bits)
             ? static_cast<int>(largest_bits >> mantissa_bits) - exponent_bias - top_exponent
             : 0;
}

/// Reads the block's square of the operand in the order of its memory, whichever that is, and then calls
/// visit(line, depth, eight elements) twice on every thread, so that eight neighbouring threads share a line.
template <class Visit>
POLYGPU_DEVICE void visit_square(const Operand& operand, Visit visit) {
  // Indexed [line][depth]. The extra column spreads transposed stores over the banks.
  __shared__ float square[square_size][square_size + 1];
  const bool by_depth = operand.lines.is_depth_contiguous;
  const auto squares_in_run =
      static_cast<unsigned>((by_depth ? operand.padded_depth : operand.padded_count) / square_size);
  const std::size_t first_inner = std::size_t{blockIdx.x % squares_in_run} * square_size;
  const std::size_t first_outer = std::size_t{blockIdx.x / squares_in_run} * square_size;
  const std::size_t first_line = by_depth ? first_outer : first_inner;
  const std::size_t first_depth = by_depth ? first_inner : first_outer;

  constexpr unsigned reads = square_size * square_size / block_threads;
  constexpr unsigned jump = block_threads / square_size;
  const unsigned inner = threadIdx.x % square_size;
  const unsigned outer = threadIdx.x / square_size;
  const bool is_inside = first_inner + inner < (by_depth ? operand.lines.depth : operand.lines.count);
  const std::size_t outer_end = is_inside ? (by_depth ? operand.lines.count : operand.lines.depth) : 0;
  float values[reads];
  POLYGPU_UNROLL
  for (unsigned i = 0; i < reads; ++i) {
    const std::size_t run = first_outer + (outer + i * jump);
    values[i] =
        run < outer_end ? operand.lines.data[run * operand.lines.leading_dimension + first_inner + inner] : 0;
  }
  POLYGPU_UNROLL
  for (unsigned i = 0; i < reads; ++i) {
    float& cell = by_depth ? square[outer + i * jump][inner] : square[inner][outer + i * jump];
    cell = values[i];
  }
  __syncthreads();

  const unsigned depth = threadIdx.x % threads_per_line * 8;
  POLYGPU_UNROLL
  for (unsigned pass = 0; pass < 2; ++pass) {
    const unsigned line = threadIdx.x / threads_per_line + pass * square_size / 2;
    visit(first_line + line, first_depth + depth, &square[line][depth]);
  }
}

/// Combines the values of the threads that share a line, and gives each of them the result.
template <class Combine>
POLYGPU_DEVICE unsigned reduce_over_line(unsigned value, Combine combine) {
  POLYGPU_UNROLL
  for (int distance = 1; distance < static_cast<int>(threads_per_line); distance *= 2)
    value = combine(value, warp::shuffle_xor(value, distance));
  return value;
}

static __global__ void __launch_bounds__(block_threads) find_largest(Operand operand) {
  visit_square(operand, [&](std::size_t line, std::size_t, const float* elements) {
    const auto larger = [](unsigned one, unsigned other) { return one > other ? one : other; };
    unsigned largest = 0;
    POLYGPU_UNROLL
    for (int i = 0; i < 8; ++i) largest = larger(largest, same_bits<unsigned>(elements[i]) & magnitude_mask);
    largest = reduce_over_line(largest, larger);
    if (threadIdx.x % threads_per_line == 0) atomicMax(&operand.statistics[line].largest_bits, largest);
  });
}

/// For a backend's own kernel the halves go into its tiles; otherwise into a matrix of high halves and one of
/// low halves.
template <bool in_tiles>
__global__ void __launch_bounds__(block_threads) write_halves(Operand operand) {
  visit_square(operand, [&](std::size_t line, std::size_t depth, const float* elements) {
    LineStatistics& statistics = operand.statistics[line];
    const int exponent = exponent_of(statistics.largest_bits);
    const float scale = backend::power_of_two(-exponent);
    Half8 high;
    Half8 low;
    unsigned counts = 0;  // see lossy_shift
    POLYGPU_UNROLL
    for (int i = 0; i < 8; ++i) {
      const float scaled = elements[i] * scale;
      const float magnitude = fabsf(scaled);
      high.values[i] = Half(in_tiles || magnitude >= least_normal_half ? scaled : 0);
      low.values[i] = Half((scaled - static_cast<float>(high.values[i])) * (in_tiles ? 1 : low_scale));
      counts += (magnitude < least_large ? 1U : 0U) +
                (magnitude < least_exact && elements[i] != 0 ? 1U << lossy_shift : 0U);
    }
    const std::size_t at =
        in_tiles ? backend::split_offset(line, depth, operand.padded_depth / backend::split_tile_depth)
                 : line * operand.padded_depth + depth;
    *reinterpret_cast<Half8*>(operand.halves + at) = high;
    *reinterpret_cast<Half8*>(
        operand.halves + at +
        (in_tiles ? backend::split_part_halves : operand.padded_count * operand.padded_depth)) = low;

    counts = reduce_over_line(counts, [](unsigned one, unsigned other) { return one + other; });
    if (threadIdx.x % threads_per_line != 0) return;
    if (depth == 0) operand.exponents[line] = exponent;
    if (counts != 0) atomicAdd(&statistics.not_large, counts & not_large_mask);
    if (counts >> lossy_shift != 0) atomicAdd(&statistics.lossy, counts >> lossy_shift);
  });
}

/// Adds the calling thread's lines to the worst of their operand. A line of zeros gives exact sums whatever
/// it meets. In `worst`, largest_bits is only a flag: 1 if some line cannot be scaled.
POLYGPU_DEVICE inline void reduce_worst(const Operand& operand, LineStatistics& worst) {
  LineStatistics own{};
  for (std::size_t line = threadIdx.x; line < operand.lines.count; line += check_threads) {
    const LineStatistics statistics = operand.statistics[line];
    if (statistics.largest_bits == 0) continue;
    if (!can_be_scaled(statistics.largest_bits)) own.largest_bits = 1;
    if (statistics.not_large > own.not_large) own.not_large = statistics.not_large;
    if (statistics.lossy > own.lossy) own.lossy = statistics.lossy;
  }
  if (own.largest_bits != 0) atomicMax(&worst.largest_bits, own.largest_bits);
  if (own.not_large != 0) atomicMax(&worst.not_large, own.not_large);
  if (own.lossy != 0) atomicMax(&worst.lossy, own.lossy);
}

/// One block applies the bound to the worst line of A and the worst of B, and so decides for the whole
/// product.
static __global__ void __launch_bounds__(check_threads)
    check_accuracy(Operand a, Operand b, int* is_refused, unsigned* split_count) {
  __shared__ LineStatistics worst[2];
  if (threadIdx.x < 2) worst[threadIdx.x] = {};
  __syncthreads();
  reduce_worst(a, worst[0]);
  reduce_worst(b, worst[1]);
  __syncthreads();
  if (threadIdx.x != 0) return;

  const std::size_t lossy = std::size_t{worst[0].lossy} + worst[1].lossy;
  const std::size_t not_both_large = std::size_t{worst[0].not_large} + worst[1].not_large;
  const bool is_accurate = lossy == 0 || not_both_large + large_places_per_lossy * lossy <= a.padded_depth;
  const bool is_served = is_accurate && worst[0].largest_bits == 0 && worst[1].largest_bits == 0;
  *is_refused = is_served ? 0 : 1;
  if (is_served && split_count != nullptr) atomicAdd(split_count, 1U);
}

}  // namespace polygpu::detail::split
