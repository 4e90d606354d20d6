#include "ghost_checks.hpp"

#include <array>

#include "collective_checks.hpp"

namespace test {
namespace {

using GlobalIndices = std::vector<std::size_t>;

/// What every rank owns and needs, which every process can work out.
struct GhostLayout {
  /// Scrambled, the ranges fall with the rank, leave gaps and are empty for rank 1, and the lists are in no
  /// order. Otherwise both rise, so that the ghosts need no unpacking.
  GhostLayout(std::size_t ranks, std::size_t ghosts, bool is_scrambled) {
    constexpr std::size_t beyond_32_bits = std::size_t{1} << 33;
    GlobalIndices all;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const std::size_t begin = is_scrambled ? (ranks - rank) * beyond_32_bits : all.size();
      owned.push_back({begin, begin + (is_scrambled && rank == 1 ? 0 : 5 + rank + ghosts / 4)});
      for (std::size_t index = begin; index < owned.back().end; ++index) all.push_back(index);
    }
    for (unsigned rank = 0; rank < ranks; ++rank) {
      GlobalIndices& list = needed.emplace_back();
      for (const int choice : random_ints(rank == 2 ? 0 : ghosts, rank + 1))
        list.push_back(all[static_cast<std::size_t>(choice) % all.size()]);
      if (!is_scrambled) std::ranges::sort(list);
    }
  }

  [[nodiscard]] pg::GhostExchange plan(const pg::Communicator& ranks) const {
    const auto first = static_cast<std::ptrdiff_t>(ranks.rank());
    const auto end = first + std::ssize(ranks.group());
    return {
        ranks, {owned.begin() + first, owned.begin() + end}, {needed.begin() + first, needed.begin() + end}};
  }

  std::vector<pg::Range> owned;
  std::vector<GlobalIndices> needed;
};

/// Queues a call on the streams, by way of a graph or not.
using QueueCall = std::function<void(const std::function<void()>&)>;

template <class T>
T value_of_index(std::size_t index) {
  T value{};
  for (std::size_t at = 0; at < value.size(); ++at)
    value.at(at) = static_cast<typename T::value_type>(index + (index >> 30) + 7 * at);
  return value;
}

template <class T>
void check_ghost_update(const pg::Communicator& ranks, const GhostLayout& layout, pg::GhostExchange& plan,
                        const QueueCall& queue) {
  std::vector<pg::DeviceBuffer<T>> owned, ghosts;
  for (std::size_t place = 0; place < ranks.group().size(); ++place) {
    const pg::Range range = layout.owned[ranks.rank(place)];
    std::vector<T> values;
    for (std::size_t index = range.begin; index < range.end; ++index)
      values.push_back(value_of_index<T>(index));
    owned.push_back(upload(ranks.stream(place), values));
    ghosts.emplace_back(ranks.stream(place), plan.ghost_size(place));
  }
  queue([&] { plan.on(owned).update(owned, ghosts); });
  for (std::size_t place = 0; place < ghosts.size(); ++place) {
    std::vector<T> expected;
    for (const std::size_t index : layout.needed[ranks.rank(place)])
      expected.push_back(value_of_index<T>(index));
    CAPTURE(ranks.rank(place), sizeof(T));
    CHECK(same(download(ranks.stream(place), ghosts[place]), expected));
  }
}

/// A rank's owned elements and then its ghosts. Their sums depend on the order of the terms.
std::vector<float> unlike_fractions(const GhostLayout& layout, std::size_t rank) {
  std::vector<float> values;
  const std::size_t size = layout.owned[rank].size() + layout.needed[rank].size();
  for (const int bits : random_ints(size, static_cast<unsigned>(rank + 100)))
    values.push_back(1.0F / static_cast<float>(bits % 1000 + 1));
  return values;
}

void check_ghost_sums(const pg::Communicator& ranks, const GhostLayout& layout, pg::GhostExchange& plan,
                      const QueueCall& queue) {
  std::vector<pg::DeviceBuffer<float>> values;
  for (std::size_t place = 0; place < ranks.group().size(); ++place)
    values.push_back(upload(ranks.stream(place), unlike_fractions(layout, ranks.rank(place))));
  queue([&] { plan.on(values).add_to_owners(values); });
  for (std::size_t place = 0; place < values.size(); ++place) {
    const pg::Range range = layout.owned[ranks.rank(place)];
    std::vector<float> expected = unlike_fractions(layout, ranks.rank(place));
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      const std::vector<float> theirs = unlike_fractions(layout, rank);
      for (std::size_t at = layout.owned[rank].size(); const std::size_t index : layout.needed[rank]) {
        if (index >= range.begin && index < range.end) expected[index - range.begin] += theirs[at];
        ++at;
      }
    }
    CAPTURE(ranks.rank(place));
    CHECK(same(download(ranks.stream(place), values[place]), expected));
  }
}

}  // namespace

void check_ghost_exchanges(pg::Communicator& ranks, std::size_t ghosts, bool is_captured) {
  const std::vector<pg::Stream> streams = new_streams(ranks);
  pg::Communicator handle = ranks.on(streams);
  const QueueCall queue = [&](const std::function<void()>& call) {
    if (!is_captured) return call();
    launch_on_all(streams, capture_on_all(streams, call));
  };
  for (const bool is_scrambled : {false, true}) {
    CAPTURE(ranks.size(), ghosts, is_captured, is_scrambled);
    const GhostLayout layout(ranks.size(), ghosts, is_scrambled);
    pg::GhostExchange plan = layout.plan(ranks);
    CHECK(plan.owned_size() == layout.owned[ranks.rank()].size());
    check_ghost_update<std::array<std::uint8_t, 3>>(handle, layout, plan, queue);
    check_ghost_update<std::array<std::uint64_t, 3>>(handle, layout, plan, queue);
    check_ghost_update<std::array<std::uint32_t, 4>>(handle, layout, plan, queue);
    check_ghost_sums(handle, layout, plan, queue);
  }
  handle.synchronize();
}

}  // namespace test
