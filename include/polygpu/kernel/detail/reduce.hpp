// The kernels of every reduction. The first leaves a partial result for each block, and the second combines
// those. Neither uses atomics, so the same input on the same devices gives the same bits every time.
#pragma once

#include <polygpu/kernel/block.hpp>
#include <polygpu/kernel/detail/elements.hpp>
#include <polygpu/pending.hpp>
#include <polygpu/reproducible_sum.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace polygpu::detail {

/// What a reduction hands to its caller, from what it has accumulated.
template <class Partial>
POLYGPU_HOST_DEVICE Partial result_of(const Partial& partial) {
  return partial;
}
template <class Real>
POLYGPU_HOST_DEVICE Real result_of(const ReproducibleSum<Real>& sum) {
  return sum.value();
}

template <class Partial>
struct ResultType : std::type_identity<Partial> {};
template <class Real>
struct ResultType<ReproducibleSum<Real>> : std::type_identity<Real> {};
template <class Partial>
using ResultOf = typename ResultType<Partial>::type;

/// Gives an operation a result type. nvcc cannot ask a device lambda for its own, and small integers would be
/// promoted.
template <class Result, class Function>
struct Returning {
  template <class... Arguments>
  POLYGPU_DEVICE Result operator()(const Arguments&... arguments) const {
    return static_cast<Result>(function(arguments...));
  }

  Function function;
};

inline constexpr std::size_t partials_at_once = 4;
inline constexpr unsigned min_fold_threads = 64;
inline constexpr unsigned max_fold_threads = 1024;

/// One block, whose threads are divided evenly among the sources.
template <class Partial, class Combine>
__global__ void __launch_bounds__(max_fold_threads)
    fold_partials(const FoldOperands operands, Partial total, Returning<Partial, Combine> combine) {
  const unsigned per_source = blockDim.x / operands.source_count;
  if (const unsigned source = threadIdx.x / per_source; source < operands.source_count) {
    const auto* partials = reinterpret_cast<const Partial*>(operands.sources[source]);
    const std::size_t count = operands.counts[source];
    const Partial identity = total;
    for (std::size_t first = threadIdx.x % per_source; first < count;
         first += partials_at_once * per_source) {
      // Without a branch, the loads are under way together.
      POLYGPU_UNROLL
      for (std::size_t turn = 0; turn < partials_at_once; ++turn) {
        const std::size_t i = first + turn * per_source;
        const Partial loaded = partials[i < count ? i : first];
        total = combine(total, i < count ? loaded : identity);
      }
    }
  }
  total = block::reduce(total, combine);
  if (threadIdx.x >= operands.target_count) return;
  if (operands.is_final) {
    const auto result = result_of(total);
    *reinterpret_cast<ResultOf<Partial>*>(operands.targets[threadIdx.x]) = result;
  } else {
    *reinterpret_cast<Partial*>(operands.targets[threadIdx.x]) = total;
  }
}

template <class Partial, class Combine>
Fold fold_of(const Partial& identity, const Combine& combine) {
  const auto launch_fold = [identity, combine](const StreamAt& stream, const FoldOperands& operands) {
    const std::size_t longest = *std::max_element(operands.counts, operands.counts + operands.source_count);
    const std::size_t threads =
        std::clamp<std::size_t>(std::bit_ceil(longest * operands.source_count / partials_at_once),
                                min_fold_threads, max_fold_threads);
    launch(stream, {1, threads}, fold_partials<Partial, Combine>, operands, identity,
           Returning<Partial, Combine>{combine});
  };
  return {sizeof(Partial), sizeof(ResultOf<Partial>), launch_fold};
}

template <class Partial, class Combine, class Term, class... In>
__global__ void __launch_bounds__(sweep_threads)
    reduce_to_partials(Sweep sweep, Partial* partials, Partial total, Returning<Partial, Combine> combine,
                       Term term, const In*... inputs) {
  const auto add = [&](std::size_t index, const In&... elements) {
    total = combine(total, term(index, elements...));
  };
  visit_elements(sweep, add, inputs...);
  total = block::reduce(total, combine);
  if (threadIdx.x == 0) partials[blockIdx.x] = total;
}

/// Queues the first half of a reduction of term(index, elements...), and returns the partial results.
template <class Partial, class Combine, class Term, class... In>
DeviceBuffer<std::byte> queue_partials(const StreamAt& stream, const Partial& identity,
                                       const Combine& combine, const Term& term, std::size_t size,
                                       const In*... inputs) {
  constexpr std::size_t blocks_per_unit = 32;  // Several waves, so that few units idle at the end.
  const Sweep sweep = plan_sweep(stream.stream.device(), blocks_per_unit, size, inputs...);
  DeviceBuffer<std::byte> partials(stream, sweep.blocks * sizeof(Partial));
  launch(stream, {sweep.blocks, sweep_threads}, reduce_to_partials<Partial, Combine, Term, In...>, sweep,
         reinterpret_cast<Partial*>(partials.data()), identity, Returning<Partial, Combine>{combine}, term,
         inputs...);
  return partials;
}

/// Both halves, on one stream.
template <class Partial, class Combine, class Term, class... In>
Pending<ResultOf<Partial>> reduce_terms(const StreamAt& stream, const Partial& identity,
                                        const Combine& combine, const Term& term, std::size_t size,
                                        const In*... inputs) {
  return Pending<ResultOf<Partial>>(make_partials(
      queue_partials(stream, identity, combine, term, size, inputs...), fold_of(identity, combine)));
}

/// The term of a reduction that has no use for the index.
template <class Transform>
struct WithoutIndex {
  template <class Index, class... In>
  POLYGPU_DEVICE auto operator()(const Index& /*index*/, const In&... elements) const {
    return transform(elements...);
  }

  mutable Transform transform;  ///< Its call need not be const.
};

}  // namespace polygpu::detail
