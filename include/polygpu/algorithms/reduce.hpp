// Reductions of buffers and spans. `combine` must be associative and commutative, and combine(identity, x)
// must be x. The same input on the same device gives the same bits every time.
#pragma once

#include <polygpu/algorithms/detail/operands.hpp>
#include <polygpu/kernel/detail/reduce.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace polygpu {

/// What min_element() and max_element() find.
template <class T>
struct Extremum {
  T value;
  std::size_t index;  ///< In an array, it counts through the whole, with the last axis fastest.
};

namespace detail {

struct Unchanged {
  template <class T>
  POLYGPU_DEVICE T operator()(const T& value) const {
    return value;
  }
};

inline constexpr std::size_t no_index = SIZE_MAX;

/// Of two candidates, keeps the one that comes first in an order, and the earlier of equals.
template <class T, class Before>
struct KeepFirst {
  POLYGPU_DEVICE bool wins(const T& one, const T& other) const {
    // No order has a place for NaN. It wins, so that it is not overlooked.
    if constexpr (std::is_floating_point_v<T>) {
      if (one != one || other != other) return other == other;  // NOLINT(misc-redundant-expression)
    }
    return before(one, other);
  }

  POLYGPU_DEVICE Extremum<T> operator()(const Extremum<T>& one, const Extremum<T>& other) const {
    if (one.index == no_index) return other;
    if (other.index == no_index) return one;
    const bool keeps_one =
        one.index < other.index ? !wins(other.value, one.value) : wins(one.value, other.value);
    return keeps_one ? one : other;
  }

  Before before;
};

template <class Less>
struct Reversed {
  template <class T>
  POLYGPU_DEVICE bool operator()(const T& one, const T& other) const {
    return less(other, one);
  }

  Less less;
};

struct WithItsIndex {
  template <class T>
  POLYGPU_DEVICE Extremum<T> operator()(std::size_t index, const T& value) const {
    return {value, index};
  }
};

template <class T, class Before>
Pending<Extremum<T>> find_first(const char* name, const StreamAt& stream, DeviceSpan<const T> input,
                                const Before& before) {
  if (input.empty()) ArgumentChecks(name, stream).reject("the input is empty");
  return reduce_terms(stream, Extremum<T>{T{}, no_index}, KeepFirst<T, Before>{before}, WithItsIndex{},
                      input.size(), input.data());
}

}  // namespace detail

/// Combines transform(inputs[i]...) for all i, over buffers or spans of one size. The result has the type of
/// `identity`. With a ReproducibleSum as the identity and std::plus, it is that sum's value.
template <class Partial, class Combine, class Transform, detail::OnDevice First, detail::OnDevice... Others>
[[nodiscard]] Pending<detail::ResultOf<Partial>> transform_reduce(StreamAt stream, const Partial& identity,
                                                                  const Combine& combine,
                                                                  const Transform& transform,
                                                                  const First& first,
                                                                  const Others&... others) {
  detail::ArgumentChecks("transform_reduce", stream)
      .require_equal_sizes({{"first input", first}, {"other input", others}...});
  return detail::reduce_terms(stream, identity, combine, detail::WithoutIndex<Transform>{transform},
                              first.size(), detail::input_span(stream, first).data(),
                              detail::input_span(stream, others).data()...);
}

/// Combines all elements. The result has the type of `identity`.
template <detail::OnDevice Input, class Partial, class Combine = std::plus<>>
[[nodiscard]] Pending<detail::ResultOf<Partial>> reduce(StreamAt stream, const Input& input,
                                                        const Partial& identity,
                                                        const Combine& combine = {}) {
  return polygpu::transform_reduce(stream, identity, combine, detail::Unchanged{}, input);
}

/// The sum of all elements, in their own type.
template <detail::OnDevice Input>
[[nodiscard]] Pending<detail::ValueOf<const Input>> sum(StreamAt stream, const Input& input) {
  return polygpu::reduce(stream, input, detail::ValueOf<const Input>{});
}

/// A sum of floats or doubles that has the same bits on any devices. See ReproducibleSum.
template <detail::OnDevice Input>
[[nodiscard]] Pending<detail::ValueOf<const Input>> reproducible_sum(StreamAt stream, const Input& input) {
  return polygpu::reduce(stream, input, ReproducibleSum<detail::ValueOf<const Input>>{});
}

/// The first of the smallest elements, or the first NaN if there is one. Throws if the input is empty.
template <detail::OnDevice Input, class Less = std::less<>>
[[nodiscard]] Pending<Extremum<detail::ValueOf<const Input>>> min_element(StreamAt stream, const Input& input,
                                                                          const Less& less = {}) {
  return detail::find_first("min_element", stream, detail::input_span(stream, input), less);
}

/// The first of the largest elements, or the first NaN if there is one. Throws if the input is empty.
template <detail::OnDevice Input, class Less = std::less<>>
[[nodiscard]] Pending<Extremum<detail::ValueOf<const Input>>> max_element(StreamAt stream, const Input& input,
                                                                          const Less& less = {}) {
  return detail::find_first("max_element", stream, detail::input_span(stream, input),
                            detail::Reversed<Less>{less});
}

}  // namespace polygpu
