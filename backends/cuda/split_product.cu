// The fused split-precision product for Hopper, after Ootomo and Yokota (arXiv 2203.03341).
//
// With a = a_high + a_low and b likewise, a b is a_high b_high + a_high b_low + a_low b_high to 22 bits.
// Tensor cores round their running sum toward zero, and that bias would add up over a long sum. So each tile
// of depth 64 is summed from zero, the small terms first, and is then added to the total by the ordinary
// units, which round to nearest. While one warpgroup adds, the other keeps the tensor cores busy; a further
// thread fetches tiles.
#include <algorithm>

#include "common/runtime.hpp"
#include "cuda/hopper.cuh"
#include "seam/block_order.hpp"
#include "seam/split_product.hpp"

namespace polygpu::backend {
namespace {

// Pairs of tiles in shared memory: as many as fit in a block's 227 KiB, at 64 KiB a pair.
constexpr unsigned stages = 3;
constexpr unsigned warp_threads = 32;
// One wgmma instruction: four warps multiply 64 lines of A, at a depth of 16.
constexpr unsigned warpgroup_threads = 128;
constexpr unsigned warpgroup_lines = 64;
constexpr unsigned instruction_depth = 16;
// Two warpgroups multiply. A third fetches, and gives most of its registers to them: each of their threads
// keeps three sets of sums, and an equal share of 168 would not hold those.
constexpr unsigned multiplying_threads = 2 * warpgroup_threads;
constexpr unsigned block_threads = multiplying_threads + warpgroup_threads;
constexpr unsigned multiplying_registers = 232;
constexpr unsigned fetching_registers = 40;
// Summing in two levels keeps the error of a very deep product as small as that of a shallow one.
constexpr unsigned tiles_per_subtotal = 16;

// Blocks share their operands in L2 only while they keep in step, and they drift apart from one wave to the
// next. A new launch lines them up again, after each unit has gone through about so many tiles.
constexpr std::size_t tiles_per_launch = 1024;

struct Tile {
  Half high[split_part_halves];
  Half low[split_part_halves];
};

/// A block's ring of stages. The fetching thread fills a stage once `emptied` says that every multiplying
/// warp has left it, and those wait for `filled`. Its alignment is that of the swizzle: eight lines of 128
/// bytes.
struct alignas(1024) Shared {
  Tile a[stages];
  Tile b[stages];
  hopper::Barrier filled[stages];
  hopper::Barrier emptied[stages];
};

// With room to align it.
constexpr std::size_t shared_bytes = sizeof(Shared) + alignof(Shared);

__device__ void fetch_tiles(Shared& shared, const Tile* a, const Tile* b, unsigned count) {
  for (unsigned tile = 0; tile < count; ++tile) {
    const unsigned stage = tile % stages;
    if (tile >= stages) shared.emptied[stage].wait(tile / stages - 1);
    shared.filled[stage].arrive_expecting(2 * sizeof(Tile));
    hopper::copy_in_bulk(&shared.a[stage], a + tile, sizeof(Tile), shared.filled[stage]);
    hopper::copy_in_bulk(&shared.b[stage], b + tile, sizeof(Tile), shared.filled[stage]);
  }
}

__device__ void multiply_parts(hopper::Sums& sums, const Half* a, const Half* b, bool accumulate) {
  const std::uint64_t a_lines = hopper::matrix_descriptor(a);
  const std::uint64_t b_lines = hopper::matrix_descriptor(b);
#pragma unroll
  for (unsigned depth = 0; depth < split_tile_depth; depth += instruction_depth) {
    const unsigned advance = depth * sizeof(Half) / hopper::descriptor_unit_bytes;
    hopper::multiply(sums, a_lines + advance, b_lines + advance, accumulate || depth != 0);
  }
}

__device__ void multiply_tiles(Shared& shared, const SplitProduct& product, std::size_t first_row,
                               std::size_t first_column) {
  const unsigned first_line = threadIdx.x / warpgroup_threads * warpgroup_lines;
  hopper::Sums total = {};
  hopper::Sums subtotal = {};
  hopper::Sums sums = {};
  for (unsigned tile = 0; tile < product.depth_tiles; ++tile) {
    const unsigned stage = tile % stages;
    const Half* a_high = shared.a[stage].high + first_line * split_tile_depth;
    const Half* a_low = shared.a[stage].low + first_line * split_tile_depth;
    shared.filled[stage].wait(tile / stages);
    hopper::begin_products();
    multiply_parts(sums, a_low, shared.b[stage].high, false);
    multiply_parts(sums, a_high, shared.b[stage].low, true);
    multiply_parts(sums, a_high, shared.b[stage].high, true);
    hopper::finish_products(sums);
    if (threadIdx.x % warp_threads == 0) shared.emptied[stage].arrive();
#pragma unroll
    for (int i = 0; i < hopper::sums_per_thread; ++i) subtotal[i] += sums[i];
    if (tile % tiles_per_subtotal == tiles_per_subtotal - 1) {
#pragma unroll
      for (int i = 0; i < hopper::sums_per_thread; ++i) {
        total[i] += subtotal[i];
        subtotal[i] = 0;
      }
    }
  }

  // A warp has 16 rows. Of every 8 columns a thread has two neighbours, in two rows that are 8 apart.
  const std::size_t row = first_row + threadIdx.x / warp_threads * 16 + threadIdx.x % warp_threads / 4;
  const std::size_t column = first_column + threadIdx.x % 4 * 2;
  const auto row_of = [&](int i) { return row + i / 2 % 2 * 8; };
  const auto column_of = [&](int i) { return column + (i / 4 * 8 + i % 2); };
  SplitOutput::Loaded loaded[hopper::sums_per_thread];
#pragma unroll
  for (int i = 0; i < hopper::sums_per_thread; ++i) {
    total[i] += subtotal[i];
    loaded[i] = product.output.load(row_of(i), column_of(i));
  }
#pragma unroll
  for (int i = 0; i < hopper::sums_per_thread; ++i)
    product.output.store(row_of(i), column_of(i), total[i], loaded[i]);
}

__global__ void __launch_bounds__(block_threads, 1)
    split_product(const __grid_constant__ SplitProduct product, BlockOrder order, unsigned first_block) {
  if (*product.is_refused != 0) return;
  extern __shared__ unsigned char memory[];
  const std::size_t padding = -hopper::shared_address(memory) % alignof(Shared);  // up to the next multiple
  auto& shared = *reinterpret_cast<Shared*>(memory + padding);
  if (threadIdx.x < stages) {
    shared.filled[threadIdx.x].initialize(1);
    shared.emptied[threadIdx.x].initialize(multiplying_threads / warp_threads);
  }
  __syncthreads();

  const BlockOrder::Place place = order.place_of(first_block + blockIdx.x);
  const std::size_t row_tile = place.row;
  const std::size_t column_tile = place.column;
  if (threadIdx.x < multiplying_threads) {
    hopper::take_registers<multiplying_registers>();
    multiply_tiles(shared, product, row_tile * split_tile_lines, column_tile * split_tile_lines);
  } else {
    hopper::give_up_registers<fetching_registers>();
    if (threadIdx.x != multiplying_threads) return;
    fetch_tiles(shared, reinterpret_cast<const Tile*>(product.a) + row_tile * product.depth_tiles,
                reinterpret_cast<const Tile*>(product.b) + column_tile * product.depth_tiles,
                static_cast<unsigned>(product.depth_tiles));
  }
}

}  // namespace

bool has_fused_split(const DeviceProperties& device) noexcept { return device.architecture == "sm_90"; }

Status multiply_split(const SplitProduct& product, std::optional<int> compute_units, Stream stream) noexcept {
  Status status = status_of(
      cudaFuncSetAttribute(split_product, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  SplitProduct argument = product;
  BlockOrder order{static_cast<unsigned>(divide_up(product.output.rows, split_tile_lines)),
                   static_cast<unsigned>(divide_up(product.output.columns, split_tile_lines))};
  const unsigned blocks = order.rows * order.columns;
  const auto waves = static_cast<unsigned>(divide_up(tiles_per_launch, product.depth_tiles));
  const unsigned blocks_per_launch = compute_units ? waves * static_cast<unsigned>(*compute_units) : blocks;
  for (unsigned first = 0; first < blocks && status.ok(); first += blocks_per_launch) {
    void* arguments[] = {&argument, &order, &first};
    status = status_of(cudaLaunchKernel(split_product, std::min(blocks_per_launch, blocks - first),
                                        block_threads, arguments, shared_bytes, native(stream)));
  }
  return status;
}

}  // namespace polygpu::backend
