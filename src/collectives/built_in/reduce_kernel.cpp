#include "collectives/built_in/reduce_kernel.hpp"

#include <polygpu/kernel/transform.hpp>

#include <algorithm>
#include <cstdint>

#include "collectives/arithmetic.hpp"

namespace polygpu::detail {
namespace {

constexpr unsigned block_threads = 256;
// A thread for each pack is quicker than a few blocks that loop, which leave units idle towards the end. So
// the threads loop only where the grid would otherwise near the vendors' limits.
constexpr std::size_t max_blocks = std::size_t{1} << 20;
// Loads from so many sources are under way at once, which hides the latency of a link.
constexpr unsigned sources_at_once = 4;

template <class T, std::size_t width>
POLYGPU_DEVICE void reduce_pack(const ReductionOperands& operands, std::size_t index) {
  using Packed = Pack<T, width>;
  Wide<T> totals[width] = {};
  for (unsigned first = 0; first < operands.source_count; first += sources_at_once) {
    Packed loaded[sources_at_once];
    POLYGPU_UNROLL
    for (unsigned i = 0; i < sources_at_once; ++i) {
      if (first + i < operands.source_count)
        loaded[i] = reinterpret_cast<const Packed*>(operands.sources[first + i])[index];
    }
    POLYGPU_UNROLL
    for (unsigned i = 0; i < sources_at_once; ++i) {
      if (first + i >= operands.source_count) break;
      POLYGPU_UNROLL
      for (std::size_t lane = 0; lane < width; ++lane) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers
        const auto value = static_cast<Wide<T>>(loaded[i].values[lane]);
        totals[lane] = first + i == 0 ? value : combine(operands.reduction, totals[lane], value);
      }
    }
  }
  Packed result;
  POLYGPU_UNROLL
  for (std::size_t lane = 0; lane < width; ++lane)
    result.values[lane] = finish<T>(operands.reduction, totals[lane], operands.source_count);
  for (unsigned i = 0; i < operands.target_count; ++i)
    reinterpret_cast<Packed*>(operands.targets[i])[index] = result;
}

/// Narrower for the small types, whose kernels would otherwise be huge.
template <class T>
constexpr std::size_t width_of = std::min<std::size_t>(4, reduction_pack_bytes / sizeof(T));

/// The first `packs` go by wide accesses, and the other elements one by one.
template <class T>
__global__ void __launch_bounds__(block_threads)
    reduce_packs(const ReductionOperands operands, std::size_t packs) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = thread; i < packs; i += threads) reduce_pack<T, width_of<T>>(operands, i);
  for (std::size_t i = packs * width_of<T> + thread; i < operands.count; i += threads)
    reduce_pack<T, 1>(operands, i);
}

template <class T>
void launch_as(const StreamAt& stream, const ReductionOperands& operands) {
  std::uintptr_t address_bits = 0;
  for (const std::byte* source : operands.sources) address_bits |= reinterpret_cast<std::uintptr_t>(source);
  for (const std::byte* target : operands.targets) address_bits |= reinterpret_cast<std::uintptr_t>(target);
  const bool is_aligned = address_bits % (width_of<T> * sizeof(T)) == 0;
  const std::size_t wanted = divide_up(operands.count, width_of<T>);
  const std::size_t threads = std::min<std::size_t>(wanted, block_threads);
  launch(stream, {std::min(divide_up(wanted, threads), max_blocks), threads}, reduce_packs<T>, operands,
         is_aligned ? operands.count / width_of<T> : 0);
}

}  // namespace

void launch_reduction(const StreamAt& stream, Number type, const ReductionOperands& operands) {
  visit(type, [&](auto zero) { launch_as<decltype(zero)>(stream, operands); });
}

}  // namespace polygpu::detail
