// Moves elements among the devices, for a DistributedArray whose shards follow one another or an NdArray of
// one dimension. The host waits to learn how many go where, so these cannot be part of a graph. An index or a
// rank that is out of range is an error on every rank, and nothing is written.
#pragma once

#include <polygpu/algorithms/permute.hpp>
#include <polygpu/array_algorithms/detail/routes.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace polygpu {

namespace detail {

/// The rank that has an element, or the number of ranks if none has.
struct OwnerOfIndex {
  template <class Index>
  POLYGPU_DEVICE std::size_t operator()(Index given) const {
    static_assert(std::is_integral_v<Index>, "the indices must be integers");
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index becomes a huge one
    const auto index = static_cast<std::size_t>(given);
    return partition_point(0, ranks, [&](std::size_t rank) { return starts[rank + 1] <= index; });
  }

  const std::size_t* starts;
  std::size_t ranks;
};

/// Routes each index to the rank that has that element of `indexed`.
template <class Index>
Routes routes_to_owners(const char* name, const Sequence<Index>& indices, const Spread& indexed) {
  indices.team->refuse_capture(name);
  std::vector<DeviceBuffer<std::size_t>> starts;
  for (const Stream& stream : indices.team->streams)
    polygpu::copy({stream, {}}, indexed.starts,
                  starts.emplace_back(StreamAt(stream, {}), indexed.starts.size()));
  return {name, indices,
          [&](std::size_t place) { return OwnerOfIndex{starts[place].data(), indices.team->ranks}; },
          "of the indices are outside the array, which has " + std::to_string(indexed.size()) + " elements"};
}

/// Between a shard, whose first element is `first` of the whole, and the messages for it.
template <class T, class Index, Indexed side>
struct ServeIndex {
  POLYGPU_DEVICE void operator()(std::size_t place) const {
    const std::size_t offset = static_cast<std::size_t>(indices[place]) - first;
    if (offset >= size) return;  // Its sender is lost, and must not take this device with it.
    T& element = shard[offset];
    if constexpr (side == Indexed::source) {
      messages[place] = element;
    } else {
      element = messages[place];
    }
  }

  T* shard;
  std::size_t first, size;
  const Index* indices;
  T* messages;
};

template <Indexed side, class T, class Index>
void serve_indices(const Routes& routes, const Sequence<Index>& indices, const Sequence<T>& indexed,
                   std::vector<DeviceBuffer<T>>& messages) {
  std::vector<DeviceBuffer<Index>> arrived = routes.make_inboxes<Index>();
  routes.send(indices.spans, arrived);
  for (std::size_t place = 0; place < arrived.size(); ++place) {
    parallel_for({indexed.stream(place), {}}, arrived[place].size(),
                 ServeIndex<T, Index, side>{
                     indexed.spans[place].data(), indexed.starts[indexed.team->first_rank + place],
                     indexed.spans[place].size(), arrived[place].data(), messages[place].data()});
  }
}

}  // namespace detail

/// Queues output[i] = input[indices[i]]. The indices and the output must be divided alike.
template <detail::Distributed Array, detail::Distributed Indices>
void gather(const Array& input, const Indices& indices, Array& output) {
  detail::require_distinct("gather", input, output);
  const auto to = detail::sequence_of("gather", output, detail::team_of(output));
  const auto from = detail::sequence_of("gather", input, to.team);
  const auto wanted = detail::sequence_of("gather", indices, to.team);
  wanted.require_alike("gather", to);
  const detail::Routes routes = detail::routes_to_owners("gather", wanted, from);
  auto answers = routes.make_inboxes<typename Array::value_type>();
  detail::serve_indices<detail::Indexed::source>(routes, wanted, from, answers);
  routes.send_back(answers, to.spans);
}

/// Queues output[indices[i]] = input[i]. The input and the indices must be divided alike, and no index may
/// come twice.
template <detail::Distributed Array, detail::Distributed Indices>
void scatter(const Array& input, const Indices& indices, Array& output) {
  const auto to = detail::sequence_of("scatter", output, detail::team_of(output));
  const auto from = detail::sequence_of("scatter", input, to.team);
  const auto places = detail::sequence_of("scatter", indices, to.team);
  places.require_alike("scatter", from);
  const detail::Routes routes = detail::routes_to_owners("scatter", places, to);
  auto arrived = routes.make_inboxes<typename Array::value_type>();
  routes.send(from.spans, arrived);
  detail::serve_indices<detail::Indexed::destination>(routes, places, to, arrived);
}

/// Returns a new array in which each element is on the rank that rank_of(element) names. The elements of a
/// rank keep their order.
template <detail::Distributed Array, class RankOf>
[[nodiscard]] Array migrate(const Array& array, const RankOf& rank_of) {
  using T = typename Array::value_type;
  const auto from = detail::sequence_of("migrate", array, detail::team_of(array));
  const detail::Routes routes(
      "migrate", from, [&](std::size_t /*place*/) -> RankOf { return rank_of; },
      "of the elements go to no rank below " + std::to_string(from.team->ranks));
  Array moved = detail::array_of_sizes<T>(array, routes.arrivals());
  auto inboxes = detail::sequence_of("migrate", moved, from.team).spans;
  routes.send(from.spans, inboxes);
  return moved;
}

}  // namespace polygpu
