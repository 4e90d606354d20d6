// The portable kernel for matrix cores, on <polygpu/kernel/tile.hpp>. A block computes a rectangle of C, and
// each warp a patch of that, as tiles in its registers. Slabs of A and B pass through a ring of stages in
// shared memory: while one is multiplied, the next ones are on their way.
//
// A *Sum* says what a warp keeps for one tile of C, and in how many `parts` each operand comes. It has the
// members of PlainSum, below. Split precision brings its own.
#pragma once

#include <polygpu/backend/shared_copies.hpp>
#include <polygpu/kernel/launch.hpp>
#include <polygpu/kernel/tile.hpp>

#include <algorithm>
#include <cstddef>

#include "matmul/lines.hpp"
#include "matmul/slabs.hpp"
#include "seam/block_order.hpp"

namespace polygpu::detail::on_cores {

template <class T>
struct PlainSum {
  using Input = T;
  using Real = tiles::Sum<T>;
  static constexpr unsigned parts = 1;

  POLYGPU_DEVICE void multiply_add(const tile::A<T> (&a)[parts], const tile::B<T> (&b)[parts]) {
    sums.multiply_add(a[0], b[0]);
  }
  [[nodiscard]] POLYGPU_DEVICE tile::Sums<Real> total() const { return sums; }

  tile::Sums<Real> sums;
};

/// How C is divided among blocks and warps. Warps of 64 lanes are half as many, and have patches twice as
/// tall.
struct Tiling {
  unsigned rows, columns;  ///< Of a block's rectangle.
  unsigned patch_columns;
  unsigned slab_depth;
  unsigned stages;
  unsigned threads;
  unsigned resident_blocks = 1;  ///< How many should fit on a compute unit together.

  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr unsigned warps_across() const {
    return columns / patch_columns;
  }
  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr unsigned patch_rows(unsigned lanes) const {
    return rows * warps_across() * lanes / threads;
  }
};

template <class Sum, class Output>
struct Problem {
  Lines<typename Sum::Input> a[Sum::parts];
  Lines<typename Sum::Input> b[Sum::parts];
  Output output;
  const int* is_refused;  ///< Unless it is null, the kernel does nothing if this does not point to 0.
};

/// How the operands lie in shared memory, and how they get there.
template <bool a_by_depth, bool b_by_depth>
struct InChunks {
  static constexpr bool is_a_depth_contiguous = a_by_depth;
  static constexpr bool is_b_depth_contiguous = b_by_depth;
  template <class Slab, unsigned threads>
  using Fetcher = ChunkFetcher<Slab, threads>;
};

struct ByElements {
  static constexpr bool is_a_depth_contiguous = true;
  static constexpr bool is_b_depth_contiguous = true;
  template <class Slab, unsigned threads>
  using Fetcher = ElementFetcher<Slab, threads>;
};

/// One block's work. Everything but the sums is the same in all lanes of a warp.
template <class Sum, class Tiles, class Fetching>
class BlockProduct {
  using Input = typename Sum::Input;
  using Real = typename Sum::Real;
  static constexpr unsigned parts = Sum::parts;
  static constexpr unsigned stages = Tiles::value.stages;
  static constexpr unsigned slab_depth = Tiles::value.slab_depth;
  static constexpr unsigned patch_columns = Tiles::value.patch_columns;
  static constexpr unsigned warps_across = Tiles::value.warps_across();
  static constexpr unsigned steps = slab_depth / tile::depth<Input>;
  static constexpr unsigned tiles_across = patch_columns / tile::side;
  static constexpr unsigned most_tiles_down = Tiles::value.patch_rows(tiles::most_lanes) / tile::side;
  /// Copies that go by themselves are spread over the steps. Those that wait in registers start at once.
  static constexpr unsigned fetching_steps = has_deep_pipelines ? steps - 1 : 1;
  /// With two sets, factors are read one step ahead, so that the cores never wait for shared memory. AMD's
  /// GPUs lack the registers for that, and run another warp meanwhile.
  static constexpr unsigned factor_sets = has_deep_pipelines ? 2 : 1;
  static_assert(steps % factor_sets == 0);

  using SlabOfA = Slab<Input, Tiles::value.rows, slab_depth, Fetching::is_a_depth_contiguous>;
  using SlabOfB = Slab<Input, Tiles::value.columns, slab_depth, Fetching::is_b_depth_contiguous>;

  struct Stage {
    SlabOfA a[parts];
    SlabOfB b[parts];
  };

  /// One row of a warp's tiles, on its way out. The padding spreads the lanes' writes over the banks.
  static constexpr unsigned band_pitch = patch_columns + 8;
  using Band = Real[tile::side * band_pitch];

 public:
  static constexpr unsigned threads = Tiles::value.threads;
  static constexpr std::size_t shared_bytes = std::max(stages * sizeof(Stage), threads / 32 * sizeof(Band));

  POLYGPU_DEVICE BlockProduct(std::size_t first_row, std::size_t first_column)
      : first_row_(first_row), first_column_(first_column) {}

  // The slabs past the end are all zeros, and are never multiplied.
  POLYGPU_DEVICE void multiply(const Lines<Input> (&a)[parts], const Lines<Input> (&b)[parts]) {
    auto* const ring = dynamic_shared<Stage>();
    Fetchers fetchers(a, b, first_row_, first_column_);
    POLYGPU_DO_NOT_UNROLL
    for (unsigned stage = 0; stage + 1 < stages; ++stage) {
      fetchers.start(ring[stage], 0, 1);
      fetchers.finish(ring[stage]);
    }
    wait_for_oldest_stage();
    Factors factors[factor_sets];
    read(factors[0], ring[0], 0);

    unsigned current = 0;
    unsigned vacant = stages - 1;
    POLYGPU_DO_NOT_UNROLL
    for (std::size_t first = 0; first < a[0].depth; first += slab_depth) {
      POLYGPU_UNROLL
      for (unsigned step = 0; step < steps; ++step) {
        const auto fetch_and_multiply = [&] {
          if (step < fetching_steps) fetchers.start(ring[vacant], step, fetching_steps);
          add_products(factors[step % factor_sets]);
        };
        if constexpr (factor_sets == 1) fetch_and_multiply();
        if (step == steps - 1) {
          fetchers.finish(ring[vacant]);
          wait_for_oldest_stage();
          vacant = current;
          current = current + 1 == stages ? 0 : current + 1;
        }
        read(factors[(step + 1) % factor_sets], ring[current], (step + 1) % steps);
        if constexpr (factor_sets == 2) fetch_and_multiply();
      }
    }
    wait_for_copy_groups<0>();
    __syncthreads();
  }

  /// The sums pass through shared memory, so that neighbouring lanes write neighbouring elements, and so that
  /// the output's code is not repeated for each register.
  template <class Output>
  POLYGPU_DEVICE void write(const Output& output) {
    Band& band = dynamic_shared<Band>()[threadIdx.x / lanes()];
    POLYGPU_DO_NOT_UNROLL
    for (unsigned down = 0; down < tiles_down(); ++down) {
      POLYGPU_UNROLL
      for (unsigned j = 0; j < tiles_across; ++j) {
        sums_[0][j].total().store(band + j * tile::side, band_pitch);
        // Registers have no run-time index, so the next tiles move up.
        POLYGPU_UNROLL
        for (unsigned i = 1; i < most_tiles_down; ++i) sums_[i - 1][j] = sums_[i][j];
      }
      warp::synchronize();
      write_band(output, band, first_row_ + (patch_row() + down * tile::side),
                 first_column_ + patch_column());
      warp::synchronize();
    }
  }

 private:
  class Fetchers {
   public:
    POLYGPU_DEVICE Fetchers(const Lines<Input> (&a)[parts], const Lines<Input> (&b)[parts],
                            std::size_t first_row, std::size_t first_column)
        : depth_left_(a[0].depth) {
      POLYGPU_UNROLL
      for (unsigned part = 0; part < parts; ++part) {
        a_[part] = {a[part], first_row};
        b_[part] = {b[part], first_column};
      }
    }

    POLYGPU_DEVICE void start(Stage& stage, unsigned portion, unsigned portions) {
      POLYGPU_UNROLL
      for (unsigned part = 0; part < parts; ++part) {
        a_[part].start(stage.a[part], depth_inside(), portion, portions);
        b_[part].start(stage.b[part], depth_inside(), portion, portions);
      }
    }

    POLYGPU_DEVICE void finish(Stage& stage) {
      POLYGPU_UNROLL
      for (unsigned part = 0; part < parts; ++part) {
        a_[part].finish(stage.a[part]);
        b_[part].finish(stage.b[part]);
      }
      close_copy_group();
      depth_left_ -= depth_inside();
    }

   private:
    [[nodiscard]] POLYGPU_DEVICE unsigned depth_inside() const {
      return static_cast<unsigned>(lesser(slab_depth, depth_left_));
    }

    typename Fetching::template Fetcher<SlabOfA, threads> a_[parts];
    typename Fetching::template Fetcher<SlabOfB, threads> b_[parts];
    std::size_t depth_left_;
  };

  struct Factors {
    tile::A<Input> a[most_tiles_down][parts];
    tile::B<Input> b[tiles_across][parts];
  };

  POLYGPU_DEVICE static unsigned lanes() { return tiles::layout<Input>().lanes; }
  POLYGPU_DEVICE static unsigned tiles_down() { return most_tiles_down * lanes() / tiles::most_lanes; }
  POLYGPU_DEVICE static unsigned patch_row() {
    return threadIdx.x / lanes() / warps_across * tiles_down() * tile::side;
  }
  POLYGPU_DEVICE static unsigned patch_column() {
    return threadIdx.x / lanes() % warps_across * patch_columns;
  }

  POLYGPU_DEVICE static void wait_for_oldest_stage() {
    wait_for_copy_groups<stages - 2>();
    __syncthreads();
  }

  POLYGPU_DEVICE static void read(Factors& factors, const Stage& stage, unsigned step) {
    constexpr Layout a_layout = SlabOfA::is_depth_contiguous ? Layout::row_major : Layout::column_major;
    constexpr Layout b_layout = SlabOfB::is_depth_contiguous ? Layout::column_major : Layout::row_major;
    const unsigned k = step * tile::depth<Input>;
    POLYGPU_UNROLL
    for (unsigned part = 0; part < parts; ++part) {
      POLYGPU_UNROLL
      for (unsigned i = 0; i < tiles_down(); ++i) {
        const unsigned first_row = patch_row() + i * tile::side;
        factors.a[i][part].load_shared(
            [&](unsigned row, unsigned column) { return stage.a[part].at(first_row + row, k + column); },
            a_layout);
      }
      POLYGPU_UNROLL
      for (unsigned j = 0; j < tiles_across; ++j) {
        const unsigned first_column = patch_column() + j * tile::side;
        factors.b[j][part].load_shared(
            [&](unsigned row, unsigned column) { return stage.b[part].at(first_column + column, k + row); },
            b_layout);
      }
    }
  }

  POLYGPU_DEVICE void add_products(const Factors& factors) {
    POLYGPU_UNROLL
    for (unsigned i = 0; i < tiles_down(); ++i) {
      POLYGPU_UNROLL
      for (unsigned j = 0; j < tiles_across; ++j) sums_[i][j].multiply_add(factors.a[i], factors.b[j]);
    }
  }

  template <class Output>
  POLYGPU_DEVICE static void write_band(const Output& output, const Band& band, std::size_t first_row,
                                        std::size_t first_column) {
    constexpr unsigned at_once = 8;
    POLYGPU_DO_NOT_UNROLL
    for (unsigned first = threadIdx.x % lanes(); first < tile::side * patch_columns;
         first += at_once * lanes()) {
      const auto row = [&](unsigned i) { return (first + i * lanes()) / patch_columns; };
      const auto column = [&](unsigned i) { return (first + i * lanes()) % patch_columns; };
      decltype(output.load(0, 0)) loaded[at_once];
      POLYGPU_UNROLL
      for (unsigned i = 0; i < at_once; ++i)
        loaded[i] = output.load(first_row + row(i), first_column + column(i));
      POLYGPU_UNROLL
      for (unsigned i = 0; i < at_once; ++i)
        output.store(first_row + row(i), first_column + column(i), band[row(i) * band_pitch + column(i)],
                     loaded[i]);
    }
  }

  std::size_t first_row_;
  std::size_t first_column_;
  Sum sums_[most_tiles_down][tiles_across];
};

template <class Sum, class Output, class Tiles, class Fetching>
__global__ void __launch_bounds__(Tiles::value.threads,
                                  launch_bounds_count_blocks ? Tiles::value.resident_blocks : 1)
    multiply_on_matrix_cores(Problem<Sum, Output> problem, backend::BlockOrder order) {
  if (problem.is_refused != nullptr && *problem.is_refused != 0) return;
  POLYGPU_UNROLL
  for (unsigned part = 0; part < Sum::parts; ++part) {
    problem.a[part] = problem.a[part].in_batch(blockIdx.y);
    problem.b[part] = problem.b[part].in_batch(blockIdx.y);
  }
  constexpr Tiling tiling = Tiles::value;
  const auto [row, column] = order.place_of(blockIdx.x);
  BlockProduct<Sum, Tiles, Fetching> block(std::size_t{row} * tiling.rows,
                                           std::size_t{column} * tiling.columns);
  block.multiply(problem.a, problem.b);
  block.write(problem.output.in_batch(blockIdx.y));
}

/// `Tiles::value` is a Tiling.
template <class Tiles, class Fetching, class Sum, class Output>
void launch_product(const StreamAt& stream, const Problem<Sum, Output>& problem, std::size_t batches) {
  using Block = BlockProduct<Sum, Tiles, Fetching>;
  const std::size_t rows = divide_up(problem.a[0].count, Tiles::value.rows);
  const std::size_t columns = divide_up(problem.b[0].count, Tiles::value.columns);
  launch(stream, {{rows * columns, batches}, Block::threads, Block::shared_bytes},
         multiply_on_matrix_cores<Sum, Output, Tiles, Fetching>, problem,
         backend::BlockOrder{static_cast<unsigned>(rows), static_cast<unsigned>(columns)});
}

}  // namespace polygpu::detail::on_cores
