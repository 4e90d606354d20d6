// The portable kernel for matrix cores, on <polygpu/kernel/tile.hpp>. A block computes a rectangle of C, and
// each warp a patch of that, as tiles in its registers. Slabs of A and B pass through a ring of stages in
// shared memory: while one is multiplied, the next ones are on their way.
//
// A *Sum* says what a warp keeps for one tile of C, in how many `parts` each operand comes, and how many
// tiles along the depth (`steps`) it takes at once. It has the members of PlainSum, below. Split precision
// brings its own.
#pragma once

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
  static constexpr unsigned steps = 1;

  POLYGPU_DEVICE void multiply_add(const tile::A<T> (&a)[steps][parts], const tile::B<T> (&b)[steps][parts]) {
    sums.multiply_add(a[0][0], b[0][0]);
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
  bool reads_ahead = false;      ///< It is quicker, but takes twice the registers for the factors.

  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr unsigned warps_across() const {
    return columns / patch_columns;
  }
  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr unsigned patch_rows(unsigned lanes) const {
    return rows * warps_across() * lanes / threads;
  }
};

template <class Sum, class Output>
struct Problem {
  /// An operand's parts follow one another as batches do. With several parts there is one batch.
  Lines<typename Sum::Input> a, b;
  Output output;
  const int* is_refused;  ///< Unless it is null, the kernel does nothing if this does not point to 0.
};

/// One block's work. Everything but the sums is the same in all lanes of a warp.
template <class Sum, class Tiles, class Fetching>
class RectangleProduct {
  using Input = typename Sum::Input;
  using Real = typename Sum::Real;
  static constexpr unsigned parts = Sum::parts;
  static constexpr unsigned slab_depth = Tiles::value.slab_depth;
  static constexpr unsigned patch_columns = Tiles::value.patch_columns;
  static constexpr unsigned warps_across = Tiles::value.warps_across();
  static constexpr unsigned round_depth = Sum::steps * tile::depth<Input>;
  static constexpr unsigned rounds = slab_depth / round_depth;
  static constexpr unsigned tiles_across = patch_columns / tile::side;
  static constexpr unsigned most_tiles_down = Tiles::value.patch_rows(tiles::most_lanes) / tile::side;

  using SlabOfA = Slab<Input, Tiles::value.rows, slab_depth, Fetching::is_a_depth_contiguous>;
  using SlabOfB = Slab<Input, Tiles::value.columns, slab_depth, Fetching::is_b_depth_contiguous>;

  using Ring = StageRing<SlabOfA, SlabOfB, Fetching, parts, Tiles::value.stages, Tiles::value.threads>;
  using Stage = typename Ring::Stage;

  /// One row of a warp's tiles, on its way out. The padding spreads the lanes' writes over the banks.
  static constexpr unsigned band_pitch = patch_columns + 8;
  using Band = Real[tile::side * band_pitch];

 public:
  static constexpr unsigned threads = Tiles::value.threads;
  static constexpr std::size_t shared_bytes =
      std::max(Tiles::value.stages * sizeof(Stage), threads / 32 * sizeof(Band));

  POLYGPU_DEVICE RectangleProduct(std::size_t first_row, std::size_t first_column)
      : first_row_(first_row), first_column_(first_column) {}

  POLYGPU_DEVICE void multiply(const Lines<Input>& a, const Lines<Input>& b) {
    Ring ring(a, b, first_row_, first_column_);
    if constexpr (Tiles::value.reads_ahead) {
      multiply_reading_ahead(ring, a.depth);
    } else {
      multiply_as_read(ring, a.depth);
    }
    ring.drain();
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
  /// What a warp multiplies in one round.
  struct Factors {
    tile::A<Input> a[most_tiles_down][Sum::steps][parts];
    tile::B<Input> b[tiles_across][Sum::steps][parts];
  };

  POLYGPU_DEVICE static unsigned lanes() { return tiles::layout<Input>().lanes; }
  POLYGPU_DEVICE static unsigned tiles_down() { return most_tiles_down * lanes() / tiles::most_lanes; }
  POLYGPU_DEVICE static unsigned patch_row() {
    return threadIdx.x / lanes() / warps_across * tiles_down() * tile::side;
  }
  POLYGPU_DEVICE static unsigned patch_column() {
    return threadIdx.x / lanes() % warps_across * patch_columns;
  }

  /// Reads the tiles of A or B for some lines, from `k` on.
  template <bool is_a, class Tile, class SlabOfOperand>
  POLYGPU_DEVICE static void read_tiles(Tile (&tiles)[Sum::steps][parts], const SlabOfOperand (&slabs)[parts],
                                        unsigned first_line, unsigned k) {
    constexpr Layout layout =
        SlabOfOperand::is_depth_contiguous == is_a ? Layout::row_major : Layout::column_major;
    POLYGPU_UNROLL
    for (unsigned i = 0; i < Sum::steps * parts; ++i) {
      const SlabOfOperand& slab = slabs[i % parts];
      const unsigned first_k = k + i / parts * tile::depth<Input>;
      const auto locate = [&](unsigned row, unsigned column) {
        return is_a ? slab.at(first_line + row, first_k + column)
                    : slab.at(first_line + column, first_k + row);
      };
      tiles[i / parts][i % parts].load_shared(locate, layout);
    }
  }

  POLYGPU_DEVICE static void read_b(Factors& factors, const Stage& stage, unsigned round) {
    POLYGPU_UNROLL
    for (unsigned j = 0; j < tiles_across; ++j)
      read_tiles<false>(factors.b[j], stage.b, patch_column() + j * tile::side, round * round_depth);
  }

  POLYGPU_DEVICE static void read_row_of_a(Factors& factors, const Stage& stage, unsigned round, unsigned i) {
    read_tiles<true>(factors.a[i], stage.a, patch_row() + i * tile::side, round * round_depth);
  }

  POLYGPU_DEVICE static void read_all(Factors& factors, const Stage& stage, unsigned round) {
    read_b(factors, stage, round);
    POLYGPU_UNROLL
    for (unsigned i = 0; i < tiles_down(); ++i) read_row_of_a(factors, stage, round, i);
  }

  POLYGPU_DEVICE void add_row_of_products(const Factors& factors, unsigned i) {
    POLYGPU_UNROLL
    for (unsigned j = 0; j < tiles_across; ++j) sums_[i][j].multiply_add(factors.a[i], factors.b[j]);
  }

  /// Each row of A's tiles is read just before its use, which takes the fewest registers.
  POLYGPU_DEVICE void multiply_as_read(Ring& ring, std::size_t depth) {
    POLYGPU_DO_NOT_UNROLL
    for (std::size_t first = 0; first < depth; first += slab_depth) {
      ring.wait_for_current();
      // Copies that wait in registers need the time. Asynchronous ones would only hold up the first products.
      if constexpr (!has_deep_pipelines) ring.start_fetching();
      POLYGPU_UNROLL
      for (unsigned round = 0; round < rounds; ++round) {
        Factors factors;
        read_b(factors, ring.current(), round);
        POLYGPU_UNROLL
        for (unsigned i = 0; i < tiles_down(); ++i) {
          read_row_of_a(factors, ring.current(), round, i);
          add_row_of_products(factors, i);
        }
      }
      if constexpr (has_deep_pipelines) ring.start_fetching();
      ring.advance();
    }
  }

  /// Factors are read a round ahead, across the barrier too, so the cores never wait for shared memory.
  POLYGPU_DEVICE void multiply_reading_ahead(Ring& ring, std::size_t depth) {
    static_assert(rounds % 2 == 0, "two sets of factors take turns");
    Factors factors[2];
    ring.wait_for_current();
    read_all(factors[0], ring.current(), 0);
    POLYGPU_DO_NOT_UNROLL
    for (std::size_t first = 0; first < depth; first += slab_depth) {
      POLYGPU_UNROLL
      for (unsigned round = 0; round < rounds; ++round) {
        if (round == rounds - 1) {
          ring.advance();
          ring.wait_for_current();
        }
        read_all(factors[(round + 1) % 2], ring.current(), (round + 1) % rounds);
        if (round == 0) ring.start_fetching();
        POLYGPU_UNROLL
        for (unsigned i = 0; i < tiles_down(); ++i) add_row_of_products(factors[round % 2], i);
      }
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
  constexpr Tiling tiling = Tiles::value;
  const auto [row, column] = order.place_of(blockIdx.x);
  RectangleProduct<Sum, Tiles, Fetching> block(std::size_t{row} * tiling.rows,
                                               std::size_t{column} * tiling.columns);
  block.multiply(problem.a.in_batch(blockIdx.y), problem.b.in_batch(blockIdx.y));
  block.write(problem.output.in_batch(blockIdx.y));
}

/// `Tiles::value` is a Tiling.
template <class Tiles, class Fetching, class Sum, class Output>
void launch_product(const StreamAt& stream, const Problem<Sum, Output>& problem, std::size_t batches) {
  using Block = RectangleProduct<Sum, Tiles, Fetching>;
  const std::size_t rows = divide_up(problem.a.count, Tiles::value.rows);
  const std::size_t columns = divide_up(problem.b.count, Tiles::value.columns);
  launch(stream, {{rows * columns, batches}, Block::threads, Block::shared_bytes},
         multiply_on_matrix_cores<Sum, Output, Tiles, Fetching>, problem,
         backend::BlockOrder{static_cast<unsigned>(rows), static_cast<unsigned>(columns)});
}

}  // namespace polygpu::detail::on_cores
