// Scans of a DistributedArray whose shards follow one another, or of an NdArray of one dimension. They are
// those of <polygpu/algorithms/scan.hpp> without the stream, and the host does not wait.
#pragma once

#include <polygpu/algorithms/scan.hpp>
#include <polygpu/detail/sequence.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace polygpu {

namespace detail {

template <class T>
struct ShardTotal {
  T value;
  bool exists;  ///< An empty shard has none, and a scan knows no identity to put in its place.
};

/// Combines the totals of the ranks from `first`, which has one, up to `own`.
template <class T, class Combine>
struct TotalOfEarlierRanks {
  POLYGPU_DEVICE void operator()() const {
    T total = totals[first].value;
    for (std::size_t rank = first + 1; rank < own; ++rank) {
      if (totals[rank].exists) total = combine(total, totals[rank].value);
    }
    *carry = total;
  }

  const ShardTotal<T>* totals;
  std::size_t first, own;
  T* carry;
  Returning<T, Combine> combine;
};

/// `first` is null unless the scan is exclusive.
template <class Array, class Combine, bool is_exclusive, class T = typename Array::value_type>
void scan_array(const char* name, const Array& input_array, Array& output_array,
                const Scan<T, Combine, is_exclusive>& scan, const T* first) {
  const Sequence<T> output = sequence_of(name, output_array, team_of(output_array));
  const Sequence<T> input = sequence_of(name, input_array, output.team);
  input.require_alike(name, output);
  Team& team = *output.team;
  std::size_t leader = 0;  // the rank that has the first element
  while (leader < team.ranks && input.size_of(leader) == 0) ++leader;
  const bool is_on_one_rank = leader == team.ranks || input.size_of(leader) == input.size();

  std::vector<DeviceBuffer<ShardTotal<T>>> own_totals;
  std::vector<DeviceBuffer<ShardTotal<T>>> all_totals;
  for (std::size_t place = 0; place < team.places(); ++place) {
    const StreamAt stream(output.stream(place), {});
    const DeviceSpan<ShardTotal<T>> total = own_totals.emplace_back(stream, is_on_one_rank ? 0 : 1);
    all_totals.emplace_back(stream, total.size() * team.ranks);
    // Every byte is the flag, until the scan writes the value over its part.
    fill(stream, retype<std::byte>(total), std::byte{!input.spans[place].empty()});
    const bool has_first = first != nullptr && team.first_rank + place == leader;
    const DeviceBuffer<T> start = has_first ? buffer_of_one(stream, *first) : DeviceBuffer<T>(stream, 0);
    scan.run(stream, input.spans[place], output.spans[place], start.data(),
             retype<T>(total).subspan(0, total.size()));
  }
  if (is_on_one_rank) return;

  team.communicator().all_gather(own_totals, all_totals, {});
  for (std::size_t place = 0; place < team.places(); ++place) {
    const std::size_t rank = team.first_rank + place;
    if (rank <= leader) continue;
    const StreamAt stream(output.stream(place), {});
    DeviceBuffer<T> carry(stream, 1);
    run_once(stream, TotalOfEarlierRanks<T, Combine>{
                         all_totals[place].data(), leader, rank, carry.data(), {scan.combine}});
    scan.carry_into(stream, carry.data(), output.spans[place]);
  }
}

}  // namespace detail

template <detail::Distributed Array, class Combine = std::plus<>>
void inclusive_scan(const Array& input, Array& output, const Combine& combine = {}) {
  using T = typename Array::value_type;
  detail::scan_array("inclusive_scan", input, output, detail::Scan<T, Combine, false>{combine},
                     static_cast<const T*>(nullptr));
}

template <detail::Distributed Array, class Combine = std::plus<>>
void exclusive_scan(const Array& input, Array& output, const typename Array::value_type& first = {},
                    const Combine& combine = {}) {
  detail::scan_array("exclusive_scan", input, output,
                     detail::Scan<typename Array::value_type, Combine, true>{combine}, &first);
}

}  // namespace polygpu
