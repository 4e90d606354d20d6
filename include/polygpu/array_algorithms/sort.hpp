// Stable sorts of a DistributedArray whose shards follow one another, or of an NdArray of one dimension. Each
// shard keeps its size. Over several ranks the host waits once, so such a sort cannot be part of a graph.
#pragma once

#include <polygpu/algorithms/sort.hpp>
#include <polygpu/array_algorithms/detail/splitters.hpp>
#include <polygpu/detail/sequence.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace polygpu {

namespace detail {

/// Each shard is sorted, sends each rank its part, and merges the parts that it gets.
template <class Key, class Value, class Order>
void sort_sequence(const char* name, const Sequence<Key>& keys, const std::vector<DeviceSpan<Value>>& values,
                   const Order& order) {
  Team& team = *keys.team;
  if (team.ranks > 1) team.refuse_capture(name);
  const auto records_at = [&](std::size_t place) {
    return Records<Key, Value>{keys.spans[place].data(), values[place].data()};
  };
  // All memory comes first, so that no key is lost for want of it.
  std::vector<SpareRecords<Key, Value>> spares;
  for (std::size_t place = 0; place < team.places(); ++place)
    spares.emplace_back(StreamAt(keys.stream(place), {}), keys.spans[place].size());
  for (std::size_t place = 0; place < team.places(); ++place)
    sort_records({keys.stream(place), {}}, records_at(place), spares[place].records(),
                 keys.spans[place].size(), order);
  if (team.ranks == 1) return;

  const Communicator::Counts sent = find_send_counts(keys, order);
  const Communicator::Counts received = team.communicator().exchange_counts(sent);
  std::vector<DeviceSpan<Key>> spare_keys;
  std::vector<DeviceSpan<Value>> spare_values;
  for (SpareRecords<Key, Value>& spare : spares) {
    spare_keys.push_back(spare.keys);
    spare_values.push_back(spare.values);
  }
  team.communicator().all_to_all(keys.spans, sent, spare_keys, received, {});
  if constexpr (has_values<Value>) team.communicator().all_to_all(values, sent, spare_values, received, {});
  for (std::size_t place = 0; place < team.places(); ++place) {
    const StreamAt stream(keys.stream(place), {});
    const Records<Key, Value> merged =
        merge_runs(stream, received[place], spares[place].records(), records_at(place), order);
    copy_records(stream, merged, records_at(place), keys.spans[place].size());
  }
}

}  // namespace detail

template <detail::Distributed Keys, class Less = std::less<>>
void sort(Keys& keys, const Less& less = {}) {
  detail::sort_sequence("sort", detail::sequence_of("sort", keys, detail::team_of(keys)),
                        std::vector<DeviceSpan<detail::NoValue>>(keys.shards().size()),
                        detail::sort_order<typename Keys::value_type>(less));
}

/// The keys and the values must be divided alike.
template <detail::Distributed Keys, detail::Distributed Values, class Less = std::less<>>
void sort_by_key(Keys& keys, Values& values, const Less& less = {}) {
  const char* name = "sort_by_key";
  detail::require_distinct(name, keys, values);
  const auto key_sequence = detail::sequence_of(name, keys, detail::team_of(keys));
  const auto value_sequence = detail::sequence_of(name, values, key_sequence.team);
  key_sequence.require_alike(name, value_sequence);
  detail::sort_sequence(name, key_sequence, value_sequence.spans,
                        detail::sort_order<typename Keys::value_type>(less));
}

}  // namespace polygpu
