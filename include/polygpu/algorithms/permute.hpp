// Gather and scatter on buffers and spans. The indices are integers of any type. One that is out of range is
// skipped and counted, so a result of 0 says that all were valid.
#pragma once

#include <polygpu/algorithms/detail/operands.hpp>
#include <polygpu/kernel/detail/reduce.hpp>

#include <cstddef>
#include <functional>
#include <type_traits>

namespace polygpu {

namespace detail {

enum class Indexed : std::uint8_t { source, destination };

/// Moves one element, and returns how many indices were out of range.
template <class T, Indexed side>
struct MoveByIndex {
  template <class Index>
  POLYGPU_DEVICE std::size_t operator()(std::size_t place, Index given) const {
    static_assert(std::is_integral_v<Index>, "the indices must be integers");
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index becomes a huge one
    const auto index = static_cast<std::size_t>(given);
    if (index >= limit) return 1;
    if constexpr (side == Indexed::source) {
      to[place] = from[index];
    } else {
      to[index] = from[place];
    }
    return 0;
  }

  const T* from;
  T* to;
  std::size_t limit;
};

template <Indexed side, class T, class Index>
Pending<std::size_t> move_by_indices(const ArgumentChecks& checks, const StreamAt& stream,
                                     DeviceSpan<const T> from, DeviceSpan<const Index> indices,
                                     DeviceSpan<T> to) {
  checks.require_apart({"input", from}, {"output", to});
  checks.require_apart({"indices", indices}, {"output", to});
  const MoveByIndex<T, side> move{from.data(), to.data(), side == Indexed::source ? from.size() : to.size()};
  return reduce_terms(stream, std::size_t{0}, std::plus<>{}, move, indices.size(), indices.data());
}

}  // namespace detail

/// Queues output[i] = input[indices[i]]. Returns how many indices are out of range.
template <detail::OnDevice Input, detail::OnDevice Indices, detail::OnDevice Output>
Pending<std::size_t> gather(StreamAt stream, const Input& input, const Indices& indices, Output&& output) {
  const detail::ArgumentChecks checks("gather", stream);
  checks.require_equal_sizes({{"indices", indices}, {"output", output}});
  return detail::move_by_indices<detail::Indexed::source>(checks, stream, detail::input_span(stream, input),
                                                          detail::input_span(stream, indices),
                                                          detail::output_span(stream, output));
}

/// Queues output[indices[i]] = input[i]. No index may come twice. Returns how many are out of range.
template <detail::OnDevice Input, detail::OnDevice Indices, detail::OnDevice Output>
Pending<std::size_t> scatter(StreamAt stream, const Input& input, const Indices& indices, Output&& output) {
  const detail::ArgumentChecks checks("scatter", stream);
  checks.require_equal_sizes({{"indices", indices}, {"input", input}});
  return detail::move_by_indices<detail::Indexed::destination>(
      checks, stream, detail::input_span(stream, input), detail::input_span(stream, indices),
      detail::output_span(stream, output));
}

}  // namespace polygpu
