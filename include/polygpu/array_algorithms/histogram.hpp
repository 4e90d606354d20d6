#pragma once

#include <polygpu/algorithms/histogram.hpp>
#include <polygpu/detail/sequence.hpp>

#include <cstddef>
#include <vector>

namespace polygpu {

namespace detail {

template <class Array, class BinOf>
void count_shard(const Array& array, std::size_t place, DeviceBuffer<std::size_t>& counts,
                 const BinOf& bin_of) {
  const StreamAt stream(counts.stream(), {});
  if constexpr (requires { array.shards()[place].span(); }) {
    polygpu::histogram(stream, array.shards()[place].span(), counts, bin_of);
  } else {
    const DeviceBuffer<std::byte> dense = Access::state(array)->dense_copy(place);
    polygpu::histogram(stream, retype<const typename Array::value_type>(dense.span()), counts, bin_of);
  }
}

}  // namespace detail

/// Counts the elements of a DistributedArray or an NdArray for which bin_of(element) is each number below
/// `bins`. Returns the counts of the whole array on each of this process's devices, on its shard's stream.
template <detail::Distributed Array, class BinOf>
[[nodiscard]] std::vector<DeviceBuffer<std::size_t>> histogram(const Array& array, std::size_t bins,
                                                               const BinOf& bin_of) {
  detail::Team& team = *detail::team_of(array);
  std::vector<DeviceBuffer<std::size_t>> counts;
  for (std::size_t place = 0; place < team.places(); ++place)
    detail::count_shard(array, place, counts.emplace_back(StreamAt(team.streams[place], {}), bins), bin_of);
  if (team.ranks > 1) team.communicator().all_reduce(counts, Reduction::sum, {});
  return counts;
}

/// The same for even bins, which know their number.
template <detail::Distributed Array, class T>
[[nodiscard]] std::vector<DeviceBuffer<std::size_t>> histogram(const Array& array, const EvenBins<T>& bins) {
  return polygpu::histogram(array, bins.size(), bins);
}

}  // namespace polygpu
