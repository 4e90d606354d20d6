// The portable kernel for float32, and for GPUs without matrix cores. A block computes a tile of C, and each
// thread a patch of that in registers. Thin slabs of A and B pass through two buffers of shared memory: while
// one is multiplied, the next is on its way. Nothing here depends on the width of a warp.
#pragma once

#include <polygpu/kernel/launch.hpp>

#include <cstddef>
#include <cstdint>

#include "matmul/lines.hpp"

namespace polygpu::detail::scalar {

/// Loads and stores move four elements at once, aligned to the 16 bytes of the widest instruction.
template <class T>
struct alignas(sizeof(T) * 4 < 16 ? sizeof(T) * 4 : 16) Vector4 {
  T values[4];
};

/// How C is divided among blocks and threads. `blocks` of them should fit on a compute unit together.
template <int rows, int columns, int slab, int per_thread_rows, int per_thread_columns, int blocks>
struct Tiling {
  static constexpr int tile_rows = rows;
  static constexpr int tile_columns = columns;
  static constexpr int slab_depth = slab;
  static constexpr int patch_rows = per_thread_rows;
  static constexpr int patch_columns = per_thread_columns;
  static constexpr int threads_down = rows / per_thread_rows;
  static constexpr int threads_across = columns / per_thread_columns;
  static constexpr int threads = threads_down * threads_across;
  static constexpr int resident_blocks = launch_bounds_count_blocks ? blocks : 1;
};

template <class Input, class Real>
struct Problem {
  Lines<Input> a;
  Lines<Input> b;
  Real alpha, beta;
  Real* c;
  std::size_t c_leading_dimension;
  std::size_t c_batch_stride;
  const int* only_if;  ///< Unless it is null, the kernel does nothing if this points to 0.
};

/// A tile's part of an operand for `depth` steps, in shared memory and indexed [k][line / 4]. The padding
/// spreads transposed stores over the banks.
template <class Real, int lines, int depth>
using Slab = Vector4<Real>[depth][lines / 4 + 1];

/// A thread's part in bringing an operand's slabs from global to shared memory: fetch() reads them into its
/// registers, and store() writes them out.
template <class Input, class Real, int lines, int depth, int threads, bool depth_contiguous>
class SlabLoader {
 public:
  POLYGPU_DEVICE SlabLoader(const Lines<Input>& operand, std::size_t first_line)
      : operand_(operand), first_line_(first_line) {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(operand.data) % alignof(Vector4<Input>) == 0 &&
                            operand.leading_dimension % 4 == 0;
    whole_slabs_end_ = is_aligned && first_line + lines <= operand.count ? operand.depth / depth * depth : 0;
    const std::size_t line = first_line + line_of(0);
    next_ = depth_contiguous ? line * operand.leading_dimension + depth_of(0)
                             : depth_of(0) * operand.leading_dimension + line;
  }

  /// Slabs must be fetched in order.
  POLYGPU_DEVICE void fetch(std::size_t first_depth) {
    if (first_depth < whole_slabs_end_) {
      POLYGPU_UNROLL
      for (int load = 0; load < loads; ++load) {
        const auto vector = *reinterpret_cast<const Vector4<Input>*>(
            operand_.data + next_ + operand_.leading_dimension * (load * jump));
        POLYGPU_UNROLL
        for (int i = 0; i < 4; ++i) registers_[load].values[i] = static_cast<Real>(vector.values[i]);
      }
      next_ += depth_contiguous ? depth : depth * operand_.leading_dimension;
      return;
    }
    POLYGPU_UNROLL
    for (int load = 0; load < loads; ++load) {
      POLYGPU_UNROLL
      for (int i = 0; i < 4; ++i) {
        const std::size_t line = first_line_ + line_of(load) + (depth_contiguous ? 0 : i);
        const std::size_t k = first_depth + depth_of(load) + (depth_contiguous ? i : 0);
        registers_[load].values[i] = operand_.template at<Real>(line, k);
      }
    }
  }

  POLYGPU_DEVICE void store(Slab<Real, lines, depth>& slab) const {
    POLYGPU_UNROLL
    for (int load = 0; load < loads; ++load) {
      if constexpr (depth_contiguous) {
        POLYGPU_UNROLL
        for (int i = 0; i < 4; ++i)
          slab[depth_of(load) + i][line_of(load) / 4].values[line_of(load) % 4] = registers_[load].values[i];
      } else {
        slab[depth_of(load)][line_of(load) / 4] = registers_[load];
      }
    }
  }

 private:
  static constexpr int loads = lines * depth / 4 / threads;
  /// Neighbouring threads read neighbouring vectors, this many in a run; a thread's next load is `jump` runs
  /// on.
  static constexpr int run = (depth_contiguous ? depth : lines) / 4;
  static constexpr int jump = threads / run;

  POLYGPU_DEVICE static unsigned along_run() { return threadIdx.x % run * 4; }
  POLYGPU_DEVICE static unsigned which_run(int load) { return threadIdx.x / run + load * jump; }
  POLYGPU_DEVICE static unsigned line_of(int load) {
    return depth_contiguous ? which_run(load) : along_run();
  }
  POLYGPU_DEVICE static unsigned depth_of(int load) {
    return depth_contiguous ? along_run() : which_run(load);
  }

  Lines<Input> operand_;
  std::size_t first_line_;
  std::size_t whole_slabs_end_;  ///< Up to this depth, vectors can be read without a check of the bounds.
  std::size_t next_;             ///< The element at which this thread's next such vector starts.
  Vector4<Real> registers_[loads];
};

/// A thread's sums. Its rows and columns come in fours that are spread evenly over the tile, and 32
/// neighbouring threads form a rectangle of 4 by 8, so that their reads of shared memory are few and free of
/// conflicts.
template <class Real, class Tiles>
class Patch {
 public:
  using SlabOfA = Slab<Real, Tiles::tile_rows, Tiles::slab_depth>;
  using SlabOfB = Slab<Real, Tiles::tile_columns, Tiles::slab_depth>;

  struct Factors {
    Vector4<Real> a[Tiles::patch_rows / 4];
    Vector4<Real> b[Tiles::patch_columns / 4];
  };

  POLYGPU_DEVICE void read(Factors& factors, const SlabOfA& a, const SlabOfB& b, int k) const {
    POLYGPU_UNROLL
    for (int i = 0; i < Tiles::patch_rows / 4; ++i) factors.a[i] = a[k][down_ + i * Tiles::threads_down];
    POLYGPU_UNROLL
    for (int j = 0; j < Tiles::patch_columns / 4; ++j)
      factors.b[j] = b[k][across_ + j * Tiles::threads_across];
  }

  POLYGPU_DEVICE void add_products(const Factors& factors) {
    POLYGPU_UNROLL
    for (int i = 0; i < Tiles::patch_rows; ++i) {
      POLYGPU_UNROLL
      for (int j = 0; j < Tiles::patch_columns; ++j)
        sums_[i][j] += factors.a[i / 4].values[i % 4] * factors.b[j / 4].values[j % 4];
    }
  }

  template <class Input>
  POLYGPU_DEVICE void write(const Problem<Input, Real>& problem, std::size_t first_row,
                            std::size_t first_column) const {
    Real* const c = problem.c + blockIdx.y * problem.c_batch_stride;
    POLYGPU_UNROLL
    for (int i = 0; i < Tiles::patch_rows; ++i) {
      const std::size_t row = first_row + ((down_ + i / 4 * Tiles::threads_down) * 4 + i % 4);
      POLYGPU_UNROLL
      for (int j = 0; j < Tiles::patch_columns; ++j) {
        const std::size_t column = first_column + ((across_ + j / 4 * Tiles::threads_across) * 4 + j % 4);
        if (row >= problem.a.count || column >= problem.b.count) continue;
        Real& element = c[row * problem.c_leading_dimension + column];
        element = problem.beta == 0 ? problem.alpha * sums_[i][j]
                                    : problem.alpha * sums_[i][j] + problem.beta * element;
      }
    }
  }

 private:
  // In threads.
  static constexpr int rectangle_rows = 4;
  static constexpr int rectangle_columns = 8;
  static constexpr int rectangle_size = rectangle_rows * rectangle_columns;
  static constexpr int rectangles_across = Tiles::threads_across / rectangle_columns;

  // This thread's row and column among the block's threads.
  unsigned down_ = threadIdx.x / rectangle_size / rectangles_across * rectangle_rows +
                   threadIdx.x % rectangle_size / rectangle_columns;
  unsigned across_ =
      threadIdx.x / rectangle_size % rectangles_across * rectangle_columns + threadIdx.x % rectangle_columns;
  Real sums_[Tiles::patch_rows][Tiles::patch_columns] = {};
};

template <class Input, class Real, class Tiles, bool a_depth_contiguous, bool b_depth_contiguous>
__global__ void __launch_bounds__(Tiles::threads, Tiles::resident_blocks)
    multiply(Problem<Input, Real> problem, unsigned column_tiles) {
  if (problem.only_if != nullptr && *problem.only_if == 0) return;
  using ThreadPatch = Patch<Real, Tiles>;
  constexpr int depth = Tiles::slab_depth;
  __shared__ typename ThreadPatch::SlabOfA a[2];
  __shared__ typename ThreadPatch::SlabOfB b[2];

  const std::size_t first_row = std::size_t{blockIdx.x / column_tiles} * Tiles::tile_rows;
  const std::size_t first_column = std::size_t{blockIdx.x % column_tiles} * Tiles::tile_columns;
  SlabLoader<Input, Real, Tiles::tile_rows, depth, Tiles::threads, a_depth_contiguous> a_loader(
      problem.a.in_batch(blockIdx.y), first_row);
  SlabLoader<Input, Real, Tiles::tile_columns, depth, Tiles::threads, b_depth_contiguous> b_loader(
      problem.b.in_batch(blockIdx.y), first_column);
  ThreadPatch patch;
  typename ThreadPatch::Factors factors[2];

  a_loader.fetch(0);
  b_loader.fetch(0);
  a_loader.store(a[0]);
  b_loader.store(b[0]);
  __syncthreads();
  patch.read(factors[0], a[0], b[0], 0);

  // Factors are read one step ahead, across the barrier too, so the arithmetic never waits for shared memory.
  // The slab past the end is all zeros, and is never multiplied.
  unsigned current = 0;
  for (std::size_t first = 0; first < problem.a.depth; first += depth) {
    a_loader.fetch(first + depth);
    b_loader.fetch(first + depth);
    POLYGPU_UNROLL
    for (int k = 0; k < depth; ++k) {
      if (k == depth - 1) {
        current ^= 1;
        a_loader.store(a[current]);
        b_loader.store(b[current]);
        __syncthreads();
      }
      patch.read(factors[(k + 1) % 2], a[current], b[current], (k + 1) % depth);
      patch.add_products(factors[k % 2]);
    }
  }
  patch.write(problem, first_row, first_column);
}

}  // namespace polygpu::detail::scalar
