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

/// A thread's view of its block's stages in shared memory. One stage is current, one is vacant or being
/// fetched into, and the others hold the slabs in between. The slabs past the operands' end are all zeros.
template <class SlabOfA, class SlabOfB, class Fetching, unsigned parts, unsigned stages, unsigned threads>
class StageRing {
  using T = typename SlabOfA::Element;

 public:
  struct Stage {
    SlabOfA a[parts];
    SlabOfB b[parts];
  };

  /// Starts to fetch into all stages but one.
  POLYGPU_DEVICE StageRing(const Lines<T>& a, const Lines<T>& b, std::size_t first_row,
                           std::size_t first_column)
      : depth_left_(a.depth) {
    POLYGPU_UNROLL
    for (unsigned part = 0; part < parts; ++part) {
      a_[part] = {a.in_batch(part), first_row};
      b_[part] = {b.in_batch(part), first_column};
    }
    POLYGPU_DO_NOT_UNROLL
    for (; vacant_ + 1 < stages; ++vacant_) {
      start_fetching();
      finish_fetching();
    }
  }

  [[nodiscard]] POLYGPU_DEVICE const Stage& current() const { return dynamic_shared<Stage>()[current_]; }

  /// Afterwards no thread reads the vacant stage any more, either.
  POLYGPU_DEVICE void wait_for_current() const {
    wait_for_copy_groups<stages - 2>();
    __syncthreads();
  }

  POLYGPU_DEVICE void start_fetching() {
    POLYGPU_UNROLL
    for (unsigned part = 0; part < parts; ++part) {
      a_[part].start(vacant().a[part], depth_inside());
      b_[part].start(vacant().b[part], depth_inside());
    }
  }

  /// Call it when the thread has read all that it needs of the current stage, and has started fetching.
  POLYGPU_DEVICE void advance() {
    finish_fetching();
    vacant_ = current_;
    current_ = current_ + 1 == stages ? 0 : current_ + 1;
  }

  /// Afterwards the shared memory is free for other uses.
  POLYGPU_DEVICE void drain() const {
    wait_for_copy_groups<0>();
    __syncthreads();
  }

 private:
  [[nodiscard]] POLYGPU_DEVICE Stage& vacant() const { return dynamic_shared<Stage>()[vacant_]; }
  [[nodiscard]] POLYGPU_DEVICE unsigned depth_inside() const {
    return static_cast<unsigned>(lesser(SlabOfA::depth, depth_left_));
  }

  POLYGPU_DEVICE void finish_fetching() {
    POLYGPU_UNROLL
    for (unsigned part = 0; part < parts; ++part) {
      a_[part].finish(vacant().a[part]);
      b_[part].finish(vacant().b[part]);
    }
    close_copy_group();
    depth_left_ -= depth_inside();
  }

  typename Fetching::template Fetcher<SlabOfA, threads> a_[parts];
  typename Fetching::template Fetcher<SlabOfB, threads> b_[parts];
  std::size_t depth_left_;
  unsigned current_ = 0;
  unsigned vacant_ = 0;
};

}  // namespace polygpu::detail::on_cores
