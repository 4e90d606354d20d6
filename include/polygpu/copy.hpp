#pragma once

#include <polygpu/detail/element_mismatch.hpp>
#include <polygpu/matrix.hpp>
#include <polygpu/span.hpp>

#include <cstddef>
#include <type_traits>

namespace polygpu {

namespace detail {
inline constexpr std::size_t max_fill_element_bytes = 256;

void copy(const StreamAt& stream, const Region& source, const Region& destination);
void copy(const StreamAt& stream, const RawMatrix& source, const RawMatrix& destination);
void fill(const StreamAt& stream, const Region& destination, const std::byte* value, std::size_t value_bytes);
}  // namespace detail

/// Queues a copy on `stream`. The source and the destination are each a buffer, a span or a host range such
/// as a std::vector, and may be on any device, as may the stream. They must have the same element type and
/// size, and must not overlap. Elements are never converted: use transform() for that.
///
/// Between device and pinned memory, the call returns at once. Within pinned memory it waits for the stream.
/// With a host range it returns when that range has been read or filled, and it cannot be captured in a
/// graph.
template <class Source, class Destination>
  requires detail::CopyableTo<const Source, Destination>
void copy(StreamAt stream, const Source& source, Destination&& destination) {
  detail::copy(stream, detail::region_of(source), detail::region_of(destination));
}

/// Copies a matrix to another of the same element type, shape and layout. Their leading dimensions may
/// differ.
template <class T>
void copy(StreamAt stream, const MatrixView<const std::type_identity_t<T>>& source,
          const MatrixView<T>& destination) {
  static_assert(!std::is_const_v<T>, "the destination is read-only");
  detail::copy(stream, detail::Access::state(source), detail::Access::state(destination));
}

/// @cond
// These two turn a copy between element types into a short error.
template <int = 0>
void copy(StreamAt, detail::AnyElements<detail::Form::range>,
          detail::ElementTypesMustMatch<detail::Form::range>);
template <int = 0>
void copy(StreamAt, detail::AnyElements<detail::Form::matrix>,
          detail::ElementTypesMustMatch<detail::Form::matrix>);
/// @endcond

/// Queues work on `stream` that sets every element of a buffer or a span to `value`.
template <detail::Located Destination>
void fill(StreamAt stream, Destination&& destination, const detail::ElementOf<Destination>& value) {
  static_assert(!std::is_const_v<detail::ElementOf<Destination>>, "the destination is read-only");
  static_assert(sizeof value <= detail::max_fill_element_bytes, "use parallel_for for elements this large");
  detail::fill(stream, detail::region_of(destination), reinterpret_cast<const std::byte*>(&value),
               sizeof value);
}

}  // namespace polygpu
