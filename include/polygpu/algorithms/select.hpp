// Algorithms that keep some elements of a buffer or span, in their order. Each returns how many. An output
// must have room for the whole input, and must not overlap it.
#pragma once

#include <polygpu/algorithms/detail/compact.hpp>
#include <polygpu/algorithms/detail/operands.hpp>

#include <cstddef>
#include <functional>

namespace polygpu {

namespace detail {

inline void check_compaction(const ArgumentChecks& checks, const Operand& input, const Operand& output) {
  checks.require_room(input, output);
  checks.require_apart(input, output);
}

template <class T>
struct Concatenate {
  POLYGPU_DEVICE void operator()(std::size_t index) const {
    output[index] = *(index < *front_size ? front + index : back + (index - *front_size));
  }

  const T* front;
  const std::size_t* front_size;
  const T* back;
  T* output;
};

}  // namespace detail

/// Queues a copy of the elements for which predicate(element) is true.
template <detail::OnDevice Input, detail::OnDevice Output, class Predicate>
Pending<std::size_t> copy_if(StreamAt stream, const Input& input, Output&& output,
                             const Predicate& predicate) {
  detail::check_compaction({"copy_if", stream}, {"input", input}, {"output", output});
  const detail::Select<detail::ElementOf<Output>, Predicate> rule{{predicate}};
  return detail::pending_count(
      detail::compact("copy_if", stream, rule, {detail::input_span(stream, input).data(), nullptr},
                      {detail::output_span(stream, output).data(), nullptr}, input.size()));
}

/// Moves the elements for which predicate(element) is true to the front, and returns how many those are. Both
/// groups keep their order. It takes twice the elements' memory from the pool while it runs.
template <detail::OnDevice Elements, class Predicate>
Pending<std::size_t> partition(StreamAt stream, Elements&& elements, const Predicate& predicate) {
  using T = detail::ElementOf<Elements>;
  T* data = detail::output_span(stream, elements).data();
  DeviceBuffer<T> front(stream, elements.size());
  DeviceBuffer<T> back(stream, elements.size());
  const auto select = [&](bool wanted, DeviceBuffer<T>& into) {
    const detail::Select<T, detail::Gives<Predicate>> rule{{{predicate, wanted}}};
    return detail::compact("partition", stream, rule, {data, nullptr}, {into.data(), nullptr},
                           elements.size());
  };
  DeviceBuffer<std::byte> count = select(true, front);
  select(false, back);
  parallel_for(
      stream, elements.size(),
      detail::Concatenate<T>{front.data(), reinterpret_cast<std::size_t*>(count.data()), back.data(), data});
  return detail::pending_count(std::move(count));
}

/// Queues a copy of the first element of each run that is equal by `==`.
template <detail::OnDevice Input, detail::OnDevice Output>
Pending<std::size_t> unique(StreamAt stream, const Input& input, Output&& output) {
  detail::check_compaction({"unique", stream}, {"input", input}, {"output", output});
  return detail::pending_count(detail::compact("unique", stream, detail::Unique<detail::ElementOf<Output>>{},
                                               {detail::input_span(stream, input).data(), nullptr},
                                               {detail::output_span(stream, output).data(), nullptr},
                                               input.size()));
}

/// For each run of keys that are equal by `==`, queues one of its keys and the combination of its values.
/// `combine` must be associative.
template <detail::OnDevice Keys, detail::OnDevice Values, detail::OnDevice OutputKeys,
          detail::OnDevice OutputValues, class Combine = std::plus<>>
Pending<std::size_t> reduce_by_key(StreamAt stream, const Keys& keys, const Values& values,
                                   OutputKeys&& output_keys, OutputValues&& output_values,
                                   const Combine& combine = {}) {
  const detail::ArgumentChecks checks("reduce_by_key", stream);
  checks.require_equal_sizes({{"keys", keys}, {"values", values}});
  checks.require_apart({"output for the keys", output_keys}, {"output for the values", output_values});
  for (const detail::Operand& input : {detail::Operand("keys", keys), detail::Operand("values", values)}) {
    detail::check_compaction(checks, input, {"output for the keys", output_keys});
    detail::check_compaction(checks, input, {"output for the values", output_values});
  }
  const detail::ReduceByKey<detail::ElementOf<OutputKeys>, detail::ElementOf<OutputValues>, Combine> rule{
      {combine}};
  return detail::pending_count(detail::compact(
      "reduce_by_key", stream, rule,
      {detail::input_span(stream, keys).data(), detail::input_span(stream, values).data()},
      {detail::output_span(stream, output_keys).data(), detail::output_span(stream, output_values).data()},
      keys.size()));
}

}  // namespace polygpu
