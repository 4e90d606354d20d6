// Stable sorts of buffers and spans, in place. Numbers under std::less or std::greater get a radix sort,
// which puts a NaN beyond the infinity of its sign. Any other strict weak order gets a merge sort.
#pragma once

#include <polygpu/algorithms/detail/merge.hpp>
#include <polygpu/algorithms/detail/operands.hpp>
#include <polygpu/algorithms/detail/primitives.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/detail/element_type.hpp>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace polygpu {

namespace detail {

/// The order that a sort's kernels use: a RadixOrder if a radix sort can do it.
template <class Key, class Less>
auto sort_order(const Less& less) {
  constexpr bool is_number = std::is_arithmetic_v<Key> && element_type<Key>().number != Number::none;
  if constexpr (is_number && (std::is_same_v<Less, std::less<>> || std::is_same_v<Less, std::less<Key>>)) {
    return RadixOrder<false>{};
  } else if constexpr (is_number &&
                       (std::is_same_v<Less, std::greater<>> || std::is_same_v<Less, std::greater<Key>>)) {
    return RadixOrder<true>{};
  } else {
    return Returning<bool, Less>{less};
  }
}

/// Brings a result to `to`, unless it is there.
template <class Key, class Value>
void copy_records(const StreamAt& stream, Records<Key, Value> from, Records<Key, Value> to,
                  std::size_t size) {
  const auto copy_part = [&]<class T>(T* source, T* destination) {
    const Device device = stream.stream.device();
    if (source != destination)
      copy(stream, DeviceSpan<T>::borrow(device, source, size),
           DeviceSpan<T>::borrow(device, destination, size));
  };
  copy_part(from.keys, to.keys);
  if constexpr (has_values<Value>) copy_part(from.values, to.values);
}

/// Sorts a piece in place, and may overwrite `spare`. A radix sort looks at the keys' lowest `bits` alone.
template <class Key, class Value, bool is_descending>
void sort_piece(const StreamAt& stream, Records<Key, Value> records, Records<Key, Value> spare, int size,
                RadixOrder<is_descending> /*order*/, int bits) {
  Records<Key, Value> sorted = records;
  run_primitive("sort", stream, [&](PrimitiveCall& call) {
    return primitives::radix_sort<is_descending>(call, sorted, spare, size, bits);
  });
  copy_records(stream, sorted, records, static_cast<std::size_t>(size));
}

template <class Key, class Value, class Less>
void sort_piece(const StreamAt& stream, Records<Key, Value> records, Records<Key, Value> spare, int size,
                const Returning<bool, Less>& less, int /*bits*/) {
  Records<Key, Value> sorted = records;
  run_primitive("sort", stream,
                [&](PrimitiveCall& call) { return primitives::merge_sort(call, sorted, spare, size, less); });
  copy_records(stream, sorted, records, static_cast<std::size_t>(size));
}

template <class Place>
struct NumberPlaces {
  POLYGPU_DEVICE void operator()(std::size_t index) const { places[index] = static_cast<Place>(index); }

  Place* places;
};

template <class T, class Place>
struct FetchFromPlace {
  POLYGPU_DEVICE void operator()(std::size_t index) const { to[index] = from[places[index]]; }

  const T* from;
  const Place* places;
  T* to;
};

/// A sort moves its values several times. For large ones it moves their places instead, and fetches each
/// once.
template <class Key, class Value, class Order>
void sort_piece_by_places(const StreamAt& stream, Records<Key, Value> records, Records<Key, Value> spare,
                          int size, const Order& order, int bits) {
  using Place = std::uint32_t;
  const auto count = static_cast<std::size_t>(size);
  DeviceBuffer<Place> places(stream, count);
  DeviceBuffer<Place> spare_places(stream, count);
  parallel_for(stream, count, NumberPlaces<Place>{places.data()});
  sort_piece<Key, Place>(stream, {records.keys, places.data()}, {spare.keys, spare_places.data()}, size,
                         order, bits);
  parallel_for(stream, count, FetchFromPlace<Value, Place>{records.values, places.data(), spare.values});
  copy_records(stream, {records.keys, spare.values}, records, count);
}

/// Sorts any number of records in place, and may overwrite `spare`.
template <class Key, class Value, class Order>
void sort_records(const StreamAt& stream, Records<Key, Value> records, Records<Key, Value> spare,
                  std::size_t size, const Order& order, int bits = sizeof(Key) * CHAR_BIT) {
  std::vector<std::size_t> runs;
  for (const Range piece : pieces_of(size)) {
    const auto length = static_cast<int>(piece.size());
    if constexpr (!has_values<Value> || std::is_arithmetic_v<Value>) {
      sort_piece(stream, records.from(piece.begin), spare, length, order, bits);
    } else {
      sort_piece_by_places(stream, records.from(piece.begin), spare, length, order, bits);
    }
    runs.push_back(piece.size());
  }
  copy_records(stream, merge_runs(stream, runs, records, spare, order), records, size);
}

template <class Key, class Value, class Less>
void sort_on_stream(const StreamAt& stream, Records<Key, Value> records, std::size_t size, const Less& less) {
  SpareRecords<Key, Value> spare(stream, size);
  sort_records(stream, records, spare.records(), size, sort_order<Key>(less));
}

}  // namespace detail

/// Queues a sort of the keys. It takes as much memory again from the pool while it runs.
template <detail::OnDevice Keys, class Less = std::less<>>
void sort(StreamAt stream, Keys&& keys, const Less& less = {}) {
  using Records = detail::Records<detail::ElementOf<Keys>, detail::NoValue>;
  detail::sort_on_stream(stream, Records{detail::output_span(stream, keys).data(), nullptr}, keys.size(),
                         less);
}

/// Queues a sort of the keys, in which each takes its value along.
template <detail::OnDevice Keys, detail::OnDevice Values, class Less = std::less<>>
void sort_by_key(StreamAt stream, Keys&& keys, Values&& values, const Less& less = {}) {
  const detail::ArgumentChecks checks("sort_by_key", stream);
  checks.require_equal_sizes({{"keys", keys}, {"values", values}});
  checks.require_apart({"keys", keys}, {"values", values});
  const detail::Records<detail::ElementOf<Keys>, detail::ElementOf<Values>> records{
      detail::output_span(stream, keys).data(), detail::output_span(stream, values).data()};
  detail::sort_on_stream(stream, records, keys.size(), less);
}

}  // namespace polygpu
