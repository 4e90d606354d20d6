// How the kernel for matrix cores brings its operands into shared memory.
#pragma once

#include <polygpu/backend/shared_copies.hpp>
#include <polygpu/kernel/launch.hpp>

#include <cstddef>
#include <cstdint>

#include "matmul/lines.hpp"

namespace polygpu::detail::on_cores {

POLYGPU_DEVICE inline std::size_t lesser(std::size_t one, std::size_t other) {
  return one < other ? one : other;
}

/// A stretch of some lines of an operand, in shared memory. It lies as the operand does: a *run* is a line if
/// that is contiguous, and otherwise goes across the lines.
template <class T, unsigned line_count, unsigned stretch, bool depth_contiguous>
struct alignas(16) Slab {
  using Element = T;
  static constexpr unsigned lines = line_count;
  static constexpr unsigned depth = stretch;
  static constexpr bool is_depth_contiguous = depth_contiguous;
  static constexpr unsigned runs = depth_contiguous ? lines : depth;
  static constexpr unsigned run_length = depth_contiguous ? depth : lines;

  // The reads of a tile must spread over the banks, which padding sees to. But NVIDIA's asynchronous copies
  // would then fetch some sectors twice, unless it is 32 bytes. So there, 16-bit chunks change places
  // instead.
  static constexpr bool is_swizzled = sizeof(T) == 2 && has_deep_pipelines;
  static constexpr unsigned padding_bytes = sizeof(T) == 2 ? 16 : 32;
  static constexpr unsigned pitch = run_length + (is_swizzled ? 0 : padding_bytes / sizeof(T));

  POLYGPU_DEVICE static unsigned offset(unsigned line, unsigned k) {
    constexpr unsigned chunk = CopiedChunk<T>::size;
    constexpr unsigned chunks_in_banks = 8;
    constexpr unsigned swapped = run_length / chunk < chunks_in_banks ? run_length / chunk : chunks_in_banks;
    const unsigned run = depth_contiguous ? line : k;
    const unsigned along = depth_contiguous ? k : line;
    const unsigned swizzle = is_swizzled ? run % chunks_in_banks / (chunks_in_banks / swapped) * chunk : 0;
    return run * pitch + (along ^ swizzle);
  }
  POLYGPU_DEVICE T* at(unsigned line, unsigned k) { return elements + offset(line, k); }
  [[nodiscard]] POLYGPU_DEVICE const T* at(unsigned line, unsigned k) const {
    return elements + offset(line, k);
  }

  T elements[runs * pitch];
};

/// Whether all runs of the operand begin and end at multiples of 16 bytes.
template <class T>
bool has_whole_chunks(const Lines<T>& operand) {
  const std::size_t run_length = operand.is_depth_contiguous ? operand.depth : operand.count;
  return reinterpret_cast<std::uintptr_t>(operand.data) % sizeof(CopiedChunk<T>) == 0 &&
         (operand.leading_dimension | operand.batch_stride | run_length) % CopiedChunk<T>::size == 0;
}

/// A thread's share in fetching one slab after another, from an operand that has whole chunks and lies as the
/// slab does. What is outside the operand becomes zeros.
template <class Slab, unsigned threads>
class ChunkFetcher {
  using T = typename Slab::Element;

 public:
  ChunkFetcher() = default;
  POLYGPU_DEVICE ChunkFetcher(const Lines<T>& operand, std::size_t first_line)
      : next_(operand.data + operand.offset(first_line + line_of(0), k_of(0))),
        leading_dimension_(operand.leading_dimension),
        lines_inside_(static_cast<unsigned>(lesser(Slab::lines, operand.count - first_line))) {}

  /// The operand ends after `depth_inside`.
  POLYGPU_DEVICE void start(Slab& slab, unsigned depth_inside) {
    POLYGPU_UNROLL
    for (unsigned copy = 0; copy < copies; ++copy) {
      copies_[copy].start(slab.at(line_of(copy), k_of(copy)), next_ + leading_dimension_ * (copy * jump),
                          line_of(copy) < lines_inside_ && k_of(copy) < depth_inside);
    }
  }

  POLYGPU_DEVICE void finish(Slab& slab) {
    POLYGPU_UNROLL
    for (unsigned copy = 0; copy < copies; ++copy) copies_[copy].finish(slab.at(line_of(copy), k_of(copy)));
    next_ += Slab::is_depth_contiguous ? Slab::depth : Slab::depth * leading_dimension_;
  }

 private:
  static constexpr unsigned chunk = CopiedChunk<T>::size;
  /// Neighbouring threads take neighbouring chunks of a run. A thread's next chunk is `jump` runs on.
  static constexpr unsigned threads_in_run = Slab::run_length / chunk;
  static constexpr unsigned jump = threads / threads_in_run;
  static constexpr unsigned copies = Slab::runs / jump;
  static_assert(copies * jump == Slab::runs, "all threads make as many copies");

  POLYGPU_DEVICE static unsigned along_run() { return threadIdx.x % threads_in_run * chunk; }
  POLYGPU_DEVICE static unsigned run_of(unsigned copy) { return threadIdx.x / threads_in_run + copy * jump; }
  POLYGPU_DEVICE static unsigned line_of(unsigned copy) {
    return Slab::is_depth_contiguous ? run_of(copy) : along_run();
  }
  POLYGPU_DEVICE static unsigned k_of(unsigned copy) {
    return Slab::is_depth_contiguous ? along_run() : run_of(copy);
  }

  const T* next_;  ///< Where this thread's first chunk of the next slab begins.
  std::size_t leading_dimension_;
  unsigned lines_inside_;
  ChunkCopy<T> copies_[copies];
};

/// The same for any operand, and several times slower.
template <class Slab, unsigned threads>
class ElementFetcher {
  using T = typename Slab::Element;

 public:
  ElementFetcher() = default;
  POLYGPU_DEVICE ElementFetcher(const Lines<T>& operand, std::size_t first_line)
      : operand_(operand), first_line_(first_line), first_k_(0) {}

  POLYGPU_DEVICE void start(Slab& slab, unsigned depth_inside) const {
    constexpr unsigned at_once = 4;
    const bool by_depth = operand_.is_depth_contiguous;
    POLYGPU_DO_NOT_UNROLL
    for (unsigned first = threadIdx.x; first < Slab::lines * Slab::depth; first += at_once * threads) {
      T values[at_once];
      T* places[at_once];
      POLYGPU_UNROLL
      for (unsigned i = 0; i < at_once; ++i) {
        const unsigned element = first + i * threads;
        const unsigned line = by_depth ? element / Slab::depth : element % Slab::lines;
        const unsigned k = by_depth ? element % Slab::depth : element / Slab::lines;
        const bool is_inside = first_line_ + line < operand_.count && k < depth_inside;
        values[i] = is_inside ? operand_.data[operand_.offset(first_line_ + line, first_k_ + k)] : T{};
        places[i] = slab.at(line, k);
      }
      POLYGPU_UNROLL
      for (unsigned i = 0; i < at_once; ++i) *places[i] = values[i];
    }
  }

  POLYGPU_DEVICE void finish(Slab& /*slab*/) { first_k_ += Slab::depth; }

 private:
  Lines<T> operand_;
  std::size_t first_line_;
  std::size_t first_k_;
};

}  // namespace polygpu::detail::on_cores
