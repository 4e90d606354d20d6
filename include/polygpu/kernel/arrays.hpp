// Kernels over all the shards of a DistributedArray. Their functions are POLYGPU_DEVICE lambdas that capture
// by value.
#pragma once

#include <polygpu/copy.hpp>
#include <polygpu/distributed_array.hpp>
#include <polygpu/kernel/detail/reduce.hpp>
#include <polygpu/kernel/parallel_for.hpp>
#include <polygpu/kernel/transform.hpp>
#include <polygpu/kernel/warp.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace polygpu {

/// An element and those around it, for stencil().
template <class T>
struct Neighbourhood {
  /// The element so many rows down and columns across; negative numbers go up and left. `down` must be within
  /// the halo's width, and `across` must stay within the row. Neither is checked.
  POLYGPU_DEVICE const T& operator()(std::ptrdiff_t down, std::ptrdiff_t across = 0) const {
    return centre[down * static_cast<std::ptrdiff_t>(columns) + across];
  }

  const T* centre;
  std::size_t row;  ///< The centre's row in the whole array.
  std::size_t column;
  std::size_t columns;
};

namespace detail {

/// Turns an element's place in its shard into its index in the whole array.
struct IndexInWhole {
  template <class T>
  IndexInWhole(const DistributedArray<T>& array, const Shard<T>& shard)
      : row_numbers(Access::state(array)->row_numbers(*Access::state(shard))),
        columns(array.shape().columns),
        first(shard.rows().empty() ? 0 : shard.rows()[0] * columns) {}

  POLYGPU_DEVICE std::size_t operator()(std::size_t i) const {
    return row_numbers != nullptr ? row_numbers[i / columns] * columns + i % columns : first + i;
  }

  const std::size_t* row_numbers;
  std::size_t columns, first;
};

template <class T, class Function>
struct EachElement {
  POLYGPU_DEVICE void operator()(std::size_t i) const { function(values[i], index_in_whole(i)); }

  Function function;
  T* values;
  IndexInWhole index_in_whole;
};

template <class T, class Out, class Function>
struct StencilElement {
  POLYGPU_DEVICE void operator()(std::size_t i) const {
    output[i] = function(Neighbourhood<T>{input + i, first_row + i / columns, i % columns, columns});
  }

  Function function;
  const T* input;
  Out* output;
  std::size_t columns, first_row;
};

}  // namespace detail

/// Queues function(element, index) for each element, where the index counts through the whole, row by row.
template <class T, class Function>
void for_each(DistributedArray<T>& array, const Function& function) {
  for (const Shard<T>& shard : array.shards()) {
    if (shard.span().empty()) continue;
    parallel_for(shard.stream(), shard.span().size(),
                 detail::EachElement<T, Function>{function, shard.span().data(), {array, shard}});
  }
}

/// Queues output[i] = function(inputs[i]...) for arrays that have the same rows on each device. The output
/// may be one of the inputs.
template <class Function, class Out, class... In>
void transform(const Function& function, DistributedArray<Out>& output,
               const DistributedArray<In>&... inputs) {
  (detail::Access::state(output)->require_same_rows("transform", *detail::Access::state(inputs)), ...);
  for (std::size_t place = 0; const Shard<Out>& shard : output.shards()) {
    (shard.stream().wait(inputs.shards()[place].stream()), ...);
    transform(shard.stream(), function, shard.span(), inputs.shards()[place].span()...);
    (inputs.shards()[place].stream().wait(shard.stream()), ...);
    ++place;
  }
}

/// Combines transform(element) for all elements with `reduce`, and waits for the result. `reduce` must be
/// associative, commutative and POLYGPU_HOST_DEVICE, and reduce(identity, x) must be x. The same array on the
/// same devices gives the same bits every time.
template <class T, class Result, class Reduce, class Transform>
Result transform_reduce(const DistributedArray<T>& array, Result identity, const Reduce& reduce,
                        const Transform& transform) {
  std::vector<PinnedBuffer<Result>> results;
  for (const Shard<T>& shard : array.shards()) {
    const DeviceSpan<T> values = shard.span();
    detail::reduce_terms(shard.stream(), identity, reduce, detail::WithoutIndex<Transform>{transform},
                         values.size(), values.data())
        .into(results.emplace_back(shard.stream(), 1));
  }
  array.synchronize();
  for (const auto& result : results) identity = reduce(identity, result[0]);
  return identity;
}

/// Queues output = function(neighbourhood) for each element of `input`. The halos are exchanged while the
/// rows that do not need them are computed. `input` and `output` must be different arrays, with the same rows
/// on each device.
template <class T, class Out, class Function>
void stencil(DistributedArray<T>& input, DistributedArray<Out>& output, Boundary boundary,
             const Function& function) {
  const std::size_t columns = input.shape().columns;
  const auto compute = [&](std::size_t place, Range rows) {
    const Shard<T>& from = input.shards()[place];
    const std::size_t first = rows.begin * columns;
    parallel_for(from.stream(), rows.size() * columns,
                 detail::StencilElement<T, Out, Function>{
                     function, from.span().data() + first,
                     output.shards()[place].span().used_on(from.stream()).data() + first, columns,
                     from.rows()[rows.begin]});
  };
  detail::queue_stencil(*detail::Access::state(input), *detail::Access::state(output), boundary,
                        std::cref(compute));
}

}  // namespace polygpu
