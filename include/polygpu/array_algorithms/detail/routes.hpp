#pragma once

#include <polygpu/algorithms/sort.hpp>
#include <polygpu/array_algorithms/detail/splitters.hpp>
#include <polygpu/detail/sequence.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace polygpu::detail {

using RankNumber = std::uint32_t;

/// Every rank that does not exist becomes `ranks`.
template <class T, class RankOf>
struct NoteRank {
  POLYGPU_DEVICE void operator()(std::size_t index) const {
    const auto rank = static_cast<std::size_t>(rank_of(elements[index]));
    destinations.keys[index] = static_cast<RankNumber>(rank < ranks ? rank : ranks);
    destinations.values[index] = index;
  }

  const T* elements;
  RankOf rank_of;
  std::size_t ranks;
  Records<RankNumber, std::size_t> destinations;
};

template <class Key>
struct FindEndOfRank {
  POLYGPU_DEVICE void operator()(std::size_t rank) const {
    ends[rank] = partition_point(0, size, [&](std::size_t place) { return sorted[place] <= rank; });
  }

  const Key* sorted;
  std::size_t size;
  std::size_t* ends;
};

/// Says for each element of a sequence to which rank it goes. It then carries any sequence that is divided
/// alike. A rank gets its elements in their order in the whole.
class Routes {
 public:
  /// `rank_of_at(place)` gives a device function from an element to its rank. The host waits. If there is no
  /// such rank for some elements, every process throws an error with their number and then `complaint`.
  template <class T, class RankOfAt>
  Routes(const char* name, const Sequence<T>& elements, const RankOfAt& rank_of_at,
         const std::string& complaint)
      : team_(*elements.team) {
    team_.refuse_capture(name);
    std::vector<PinnedBuffer<std::size_t>> ends;
    for (std::size_t place = 0; place < team_.places(); ++place) {
      const StreamAt stream(team_.streams[place], {});
      const std::size_t size = elements.spans[place].size();
      DeviceBuffer<RankNumber> ranks(stream, size);
      const Records<RankNumber, std::size_t> destinations{ranks.data(),
                                                          order_.emplace_back(stream, size).data()};
      parallel_for(stream, size,
                   NoteRank<T, decltype(rank_of_at(place))>{elements.spans[place].data(), rank_of_at(place),
                                                            team_.ranks, destinations});
      sort_by_rank(stream, destinations, size);
      parallel_for(
          stream, team_.ranks,
          FindEndOfRank<RankNumber>{ranks.data(), size, ends.emplace_back(stream, team_.ranks).data()});
    }
    team_.synchronize();
    std::vector<std::size_t> strays;
    for (std::size_t place = 0; place < team_.places(); ++place) {
      strays.push_back(order_[place].size() - ends[place][team_.ranks - 1]);
      std::adjacent_difference(ends[place].begin(), ends[place].end(),
                               sent_.emplace_back(team_.ranks).begin());
    }
    require_none(team_, name, strays, complaint);
    received_ = team_.communicator().exchange_counts(sent_);
  }

  /// How many elements arrive at each place.
  [[nodiscard]] std::vector<std::size_t> arrivals() const {
    std::vector<std::size_t> sizes;
    for (const std::vector<std::size_t>& counts : received_)
      sizes.push_back(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
    return sizes;
  }

  /// Room for what arrives.
  template <class T>
  [[nodiscard]] std::vector<DeviceBuffer<T>> make_inboxes() const {
    std::vector<DeviceBuffer<T>> inboxes;
    for (const std::size_t size : arrivals())
      inboxes.emplace_back(StreamAt(team_.streams[inboxes.size()], {}), size);
    return inboxes;
  }

  template <class T, class Inboxes>
  void send(const std::vector<DeviceSpan<T>>& elements, Inboxes& inboxes) const {
    std::vector<DeviceBuffer<T>> outboxes = make_outboxes<T>();
    for (std::size_t place = 0; place < team_.places(); ++place) {
      parallel_for({team_.streams[place], {}}, outboxes[place].size(),
                   FetchFromPlace<T, std::size_t>{elements[place].data(), order_[place].data(),
                                                  outboxes[place].data()});
    }
    team_.communicator().all_to_all(outboxes, sent_, inboxes, received_, {});
  }

  /// The other way: an answer to each element that has arrived goes to that element's place.
  template <class T>
  void send_back(const std::vector<DeviceBuffer<T>>& answers, const std::vector<DeviceSpan<T>>& to) const {
    std::vector<DeviceBuffer<T>> returned = make_outboxes<T>();
    team_.communicator().all_to_all(answers, received_, returned, sent_, {});
    for (std::size_t place = 0; place < team_.places(); ++place) {
      parallel_for({team_.streams[place], {}}, returned[place].size(),
                   PutInPlace<T>{returned[place].data(), order_[place].data(), to[place].data()});
    }
  }

  template <class T>
  struct PutInPlace {
    POLYGPU_DEVICE void operator()(std::size_t index) const { to[places[index]] = from[index]; }

    const T* from;
    const std::size_t* places;
    T* to;
  };

 private:
  /// A template, so that only a program that routes compiles this sort.
  template <class Key>
  void sort_by_rank(const StreamAt& stream, Records<Key, std::size_t> destinations, std::size_t size) const {
    SpareRecords<Key, std::size_t> spare(stream, size);
    sort_records(stream, destinations, spare.records(), size, RadixOrder<false>{},
                 static_cast<int>(std::bit_width(team_.ranks)));
  }

  template <class T>
  [[nodiscard]] std::vector<DeviceBuffer<T>> make_outboxes() const {
    std::vector<DeviceBuffer<T>> outboxes;
    for (const DeviceBuffer<std::size_t>& places : order_)
      outboxes.emplace_back(StreamAt(places.stream(), {}), places.size());
    return outboxes;
  }

  Team& team_;
  std::vector<DeviceBuffer<std::size_t>>
      order_;  ///< The places of a shard's elements, sorted by their ranks.
  Communicator::Counts sent_, received_;
};

}  // namespace polygpu::detail
