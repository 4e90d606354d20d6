// Reductions of a DistributedArray, or of an NdArray of any number of dimensions. They are those of
// <polygpu/algorithms/reduce.hpp> without the stream. Every rank gets the same result.
#pragma once

#include <polygpu/algorithms/reduce.hpp>
#include <polygpu/detail/sequence.hpp>
#include <polygpu/kernel/arrays.hpp>
#include <polygpu/kernel/points.hpp>

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace polygpu {

namespace detail {

/// Gives a term the index in the whole array, in place of that in the shard.
template <class Term, class ToWhole>
struct TermOfShard {
  template <class... In>
  POLYGPU_DEVICE auto operator()(std::size_t index, const In&... elements) const {
    return term(to_whole(index), elements...);
  }

  Term term;
  ToWhole to_whole;
};

struct IndexFrom {
  POLYGPU_DEVICE std::size_t operator()(std::size_t index) const { return first + index; }

  std::size_t first;
};

template <class T>
IndexInWhole index_in_whole(const DistributedArray<T>& array, std::size_t place) {
  return {array, array.shards()[place]};
}
template <class T>
IndexFrom index_in_whole(const NdArray<T>& array, std::size_t place) {
  return IndexFrom{array.shards()[place].first(0)};
}

template <class T, class Other>
void require_same_shards(const char* operation, const DistributedArray<T>& one,
                         const DistributedArray<Other>& other) {
  team_of(one)->require_same_queues(operation, *team_of(other));
  Access::state(one)->require_same_rows(operation, *Access::state(other));
  if (one.shape().columns != other.shape().columns)
    reject_arrays(operation, "the arrays must have the same number of columns");
}
template <class T, class Other>
void require_same_shards(const char* operation, const NdArray<T>& one, const NdArray<Other>& other) {
  sequence_of(operation, one, team_of(one))
      .require_alike(operation, sequence_of(operation, other, team_of(one)));
}

/// Combines term(index, elements...) over arrays whose shards have no gaps.
template <class Partial, class Combine, class Term, class First, class... Others>
Pending<ResultOf<Partial>> reduce_arrays(const char* name, const Partial& identity, const Combine& combine,
                                         const Term& term, const First& first, const Others&... others) {
  (require_same_shards(name, first, others), ...);
  static_cast<void>(name);  // With one array, nothing else uses it.
  std::vector<DeviceBuffer<std::byte>> partials;
  for (std::size_t place = 0; place < first.shards().size(); ++place) {
    const StreamAt stream(first.shards()[place].stream(), {});
    const TermOfShard<Term, decltype(index_in_whole(first, place))> own{term, index_in_whole(first, place)};
    partials.push_back(queue_partials(stream, identity, combine, own, first.shards()[place].span().size(),
                                      input_span(stream, first.shards()[place].span()).data(),
                                      input_span(stream, others.shards()[place].span()).data()...));
  }
  return Pending<ResultOf<Partial>>(
      make_partials(team_of(first), std::move(partials), fold_of(identity, combine)));
}

template <class Partial, class Combine, class Term>
struct AddTermOfPoint {
  template <int N, class... In>
  POLYGPU_DEVICE void operator()(Partial& total, const Point<N>& point, const In&... elements) const {
    total = combine(total, term(point.index, elements...));
  }

  Returning<Partial, Combine> combine;
  Term term;
};

/// The same over arrays with padded rows.
template <class Partial, class Combine, class Term, class T, int N, class... Others>
  requires(N > 1)
Pending<ResultOf<Partial>> reduce_arrays(const char* name, const Partial& identity, const Combine& combine,
                                         const Term& term, const NdArray<T, N>& first,
                                         const Others&... others) {
  ReductionOperand<Partial, Combine> reduction(nullptr, identity, combine);
  run_point_pass(name, Domain::points, AddTermOfPoint<Partial, Combine, Term>{{combine}, term}, reduction,
                 point_index, as_operand(first), as_operand(others)...);
  return std::move(*reduction.result);  // NOLINT(bugprone-unchecked-optional-access)
}

template <class Array, class Before>
Pending<Extremum<typename Array::value_type>> find_first_in_array(const char* name, const Array& array,
                                                                  const Before& before) {
  using T = typename Array::value_type;
  if (array.size() == 0) reject_arrays(name, "the array is empty");
  return reduce_arrays(name, Extremum<T>{T{}, no_index}, KeepFirst<T, Before>{before}, WithItsIndex{}, array);
}

}  // namespace detail

/// Combines transform(elements...) for all points of arrays that are divided alike.
template <class Partial, class Combine, class Transform, detail::Distributed First,
          detail::Distributed... Others>
[[nodiscard]] Pending<detail::ResultOf<Partial>> transform_reduce(const Partial& identity,
                                                                  const Combine& combine,
                                                                  const Transform& transform,
                                                                  const First& first,
                                                                  const Others&... others) {
  return detail::reduce_arrays("transform_reduce", identity, combine,
                               detail::WithoutIndex<Transform>{transform}, first, others...);
}

template <detail::Distributed Array, class Partial, class Combine = std::plus<>>
[[nodiscard]] Pending<detail::ResultOf<Partial>> reduce(const Array& array, const Partial& identity,
                                                        const Combine& combine = {}) {
  return polygpu::transform_reduce(identity, combine, detail::Unchanged{}, array);
}

template <detail::Distributed Array>
[[nodiscard]] Pending<typename Array::value_type> sum(const Array& array) {
  return polygpu::reduce(array, typename Array::value_type{});
}

/// A sum that has the same bits on any number of devices, however the array is divided.
template <detail::Distributed Array>
[[nodiscard]] Pending<typename Array::value_type> reproducible_sum(const Array& array) {
  return polygpu::reduce(array, ReproducibleSum<typename Array::value_type>{});
}

template <detail::Distributed Array, class Less = std::less<>>
[[nodiscard]] Pending<Extremum<typename Array::value_type>> min_element(const Array& array,
                                                                        const Less& less = {}) {
  return detail::find_first_in_array("min_element", array, less);
}

template <detail::Distributed Array, class Less = std::less<>>
[[nodiscard]] Pending<Extremum<typename Array::value_type>> max_element(const Array& array,
                                                                        const Less& less = {}) {
  return detail::find_first_in_array("max_element", array, detail::Reversed<Less>{less});
}

}  // namespace polygpu
