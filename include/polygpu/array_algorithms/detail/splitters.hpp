// Finds where to cut sorted shards, so that the parts before each cut are exactly what the earlier ranks are
// to hold. Equal keys are ordered by rank and then by position, so the sort is stable, and even one key
// repeated throughout is divided evenly.
//
// For each boundary between ranks, a shard keeps a window in which its cut must lie. In each round all shards
// propose samples of their windows, count their own keys before every sample, and add up those counts. That
// tells on which side of the boundary each sample is, and narrows every window. The host knows how many
// rounds that takes, and waits only at the end.
#pragma once

#include <polygpu/algorithms/detail/primitives.hpp>
#include <polygpu/detail/sequence.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace polygpu::detail {

struct Window {
  unsigned long long low, high;  ///< The type that the vendors' atomics take.
  std::size_t boundary;          ///< How many keys of all shards come before it.
};

template <class Key>
struct Sample {
  /// The position for a closed window, which has no sample.
  static constexpr std::size_t nowhere = SIZE_MAX;

  [[nodiscard]] POLYGPU_DEVICE bool exists() const { return position != nowhere; }

  Key key;
  std::size_t position;
};

/// The first place from `low` to `high` at which is_before() is false.
template <class IsBefore>
POLYGPU_DEVICE std::size_t partition_point(std::size_t low, std::size_t high, IsBefore is_before) {
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// One shard's part in the search. Samples are numbered by rank, then by window.
template <class Key, class Order>
struct SplitterSearch {
  enum class Step : std::uint8_t { propose, count, narrow };

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    Window& window = windows[index % per_rank / per_window];
    if (step == Step::propose) return propose(window, index);
    if (step == Step::narrow) return narrow(window, index);
    own_counts[index] = samples[index].exists() ? count_before(window, samples[index], index / per_rank) : 0;
  }

  POLYGPU_DEVICE void propose(const Window& window, std::size_t index) const {
    Sample<Key>& sample = proposals[index];
    sample.position = Sample<Key>::nowhere;
    if (window.low >= window.high) return;
    sample.position = window.low + (index % per_window + 1) * (window.high - window.low) / (per_window + 1);
    sample.key = keys[sample.position];
  }

  /// All windows of a boundary lie between the same two earlier samples, so the answer is within the window.
  [[nodiscard]] POLYGPU_DEVICE std::size_t count_before(const Window& window, const Sample<Key>& sample,
                                                        std::size_t owner) const {
    if (owner == rank) return sample.position;
    return partition_point(window.low, window.high, [&](std::size_t place) {
      return rank < owner ? !order(sample.key, keys[place]) : order(keys[place], sample.key);
    });
  }

  POLYGPU_DEVICE void narrow(Window& window, std::size_t index) const {
    if (!samples[index].exists()) return;
    const unsigned long long own = own_counts[index];
    if (all_counts[index] < window.boundary) {
      atomicMax(&window.low, index / per_rank == rank ? own + 1 : own);
    } else {
      atomicMin(&window.high, own);
    }
  }

  Step step;
  std::size_t rank, per_window, per_rank;
  const Key* keys;
  Window* windows;
  Sample<Key>* proposals;
  const Sample<Key>* samples;
  std::size_t* own_counts;
  const std::size_t* all_counts;
  Order order;
};

/// For shards that are each sorted: how many keys each place must send to each rank.
template <class Key, class Order>
Communicator::Counts find_send_counts(const Sequence<Key>& keys, const Order& order) {
  using Search = SplitterSearch<Key, Order>;
  constexpr std::size_t samples_in_all = std::size_t{1} << 15;
  constexpr std::size_t max_per_window = 512;
  Team& team = *keys.team;
  const std::size_t boundaries = team.ranks - 1;
  const std::size_t per_window =
      std::clamp<std::size_t>(samples_in_all / (team.ranks * team.ranks), 1, max_per_window);
  const std::size_t per_rank = boundaries * per_window;

  std::vector<PinnedBuffer<Window>> on_host;
  std::vector<DeviceBuffer<Window>> windows;
  std::vector<DeviceBuffer<Sample<Key>>> proposals;
  std::vector<DeviceBuffer<Sample<Key>>> samples;
  std::vector<DeviceBuffer<std::size_t>> own_counts;
  std::vector<DeviceBuffer<std::size_t>> all_counts;
  for (std::size_t place = 0; place < team.places(); ++place) {
    const StreamAt stream(keys.stream(place), {});
    PinnedBuffer<Window>& whole = on_host.emplace_back(stream, boundaries);
    for (std::size_t cut = 0; cut < boundaries; ++cut)
      whole[cut] = {0, keys.spans[place].size(), keys.starts[cut + 1]};
    copy(stream, whole, windows.emplace_back(stream, boundaries));
    fill(stream, retype<std::byte>(proposals.emplace_back(stream, per_rank).span()), std::byte{});
    samples.emplace_back(stream, per_rank * team.ranks);
    own_counts.emplace_back(stream, per_rank * team.ranks);
    all_counts.emplace_back(stream, per_rank * team.ranks);
  }
  const auto run = [&](typename Search::Step step, std::size_t threads) {
    for (std::size_t place = 0; place < team.places(); ++place) {
      parallel_for({keys.stream(place), {}}, threads,
                   Search{step, team.first_rank + place, per_window, per_rank, keys.spans[place].data(),
                          windows[place].data(), proposals[place].data(), samples[place].data(),
                          own_counts[place].data(), all_counts[place].data(), order});
    }
  };
  std::size_t widest = 0;
  for (std::size_t rank = 0; rank < team.ranks; ++rank) widest = std::max(widest, keys.size_of(rank));
  for (; widest > 0; widest /= per_window + 1) {
    run(Search::Step::propose, per_rank);
    team.communicator().all_gather(proposals, samples, {});
    run(Search::Step::count, per_rank * team.ranks);
    team.communicator().all_reduce(own_counts, all_counts, Reduction::sum, {});
    run(Search::Step::narrow, per_rank * team.ranks);
  }
  for (std::size_t place = 0; place < team.places(); ++place)
    polygpu::copy({keys.stream(place), {}}, windows[place], on_host[place]);
  team.synchronize();

  std::vector<std::vector<std::size_t>> cuts(team.places());
  for (std::size_t place = 0; place < team.places(); ++place) {
    for (const Window& window : on_host[place]) cuts[place].push_back(window.low);
  }
  return counts_between_cuts(keys, cuts);
}

}  // namespace polygpu::detail
