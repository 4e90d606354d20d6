// Both kinds of array as the algorithms see them: a sequence of elements, of which each rank has the next
// run.
#pragma once

#include <polygpu/detail/team.hpp>
#include <polygpu/distributed_array.hpp>
#include <polygpu/nd_array.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace polygpu::detail {

template <class Array>
inline constexpr bool is_distributed = false;
template <class T>
inline constexpr bool is_distributed<DistributedArray<T>> = true;
template <class T, int N>
inline constexpr bool is_distributed<NdArray<T, N>> = true;

/// A DistributedArray or an NdArray.
template <class Array>
concept Distributed = is_distributed<Array>;

/// Who has which elements of a sequence.
struct Spread {
  [[nodiscard]] std::size_t size() const { return starts.back(); }
  [[nodiscard]] std::size_t size_of(std::size_t rank) const { return starts[rank + 1] - starts[rank]; }
  /// Throws unless each rank has the same elements of both.
  void require_alike(const char* operation, const Spread& other) const;

  std::shared_ptr<Team> team;
  std::vector<std::size_t> starts;  ///< For each rank, and then the size.
};

/// The spread in which each of this process's places has so many elements.
Spread spread_of_sizes(std::shared_ptr<Team> team, const std::vector<std::size_t>& local_sizes);

template <class T>
struct Sequence : Spread {
  [[nodiscard]] const Stream& stream(std::size_t place) const { return team->streams[place]; }

  std::vector<DeviceSpan<T>> spans;  ///< For each place.
};

template <class T>
const std::shared_ptr<Team>& team_of(const DistributedArray<T>& array) {
  return Access::state(array)->team();
}
template <class T, int N>
const std::shared_ptr<Team>& team_of(const NdArray<T, N>& array) {
  return Access::state(array)->decomposition->team;
}

template <class T>
std::vector<std::size_t> starts_of(const char* operation, const DistributedArray<T>& array) {
  return Access::state(array)->starts(operation);
}
template <class T, int N>
std::vector<std::size_t> starts_of(const char* /*operation*/, const NdArray<T, N>& array) {
  static_assert(N == 1, "this algorithm takes an NdArray of one dimension");
  return Access::state(array)->grid().cuts(last_slot);
}

/// The array's elements, for work on the streams of `team`, which is its own or another array's.
template <Distributed Array>
Sequence<typename Array::value_type> sequence_of(const char* operation, const Array& array,
                                                 const std::shared_ptr<Team>& team) {
  team->require_same_queues(operation, *team_of(array));
  Sequence<typename Array::value_type> sequence{{team, starts_of(operation, array)}, {}};
  for (const auto& shard : array.shards())
    sequence.spans.push_back(shard.span().used_on({team->streams[sequence.spans.size()], {}}));
  return sequence;
}

/// A one-dimensional array of the model's kind and on its devices, with so many uninitialized elements at
/// each place.
template <class Element, class T>
NdArray<Element> array_of_sizes(const NdArray<T>& model, const std::vector<std::size_t>& sizes) {
  return Access::make<NdArray<Element>>(decompose(team_of(model), sizes), NdCore::Contents::uninitialized);
}

Distribution distribution_of_sizes(const std::vector<std::size_t>& sizes);

template <class Element, class T>
DistributedArray<Element> array_of_sizes(const DistributedArray<T>& model,
                                         const std::vector<std::size_t>& sizes) {
  const std::size_t size = spread_of_sizes(team_of(model), sizes).size();
  return {model.group(), ArrayShape::vector(size), distribution_of_sizes(sizes)};
}

/// What each place sends to each rank when the sequence `from` is copied into `to`, from its element `first`
/// on.
struct SequenceMove {
  SequenceMove(const Spread& from, const Spread& to, std::size_t first);

  Communicator::Counts sent, received;
  std::vector<std::size_t> offsets;  ///< Where in its shard each place puts what it receives.
};

/// From where each place's elements are cut among the ranks, to how many each rank gets. Throws on every rank
/// if the cuts are out of order or do not keep the sizes, as happens with a comparison that is no strict weak
/// order.
Communicator::Counts counts_between_cuts(const Spread& spread,
                                         const std::vector<std::vector<std::size_t>>& cuts);

/// Throws an Error of kind `invalid_argument` on every rank, unless the count is 0 at every place.
void require_none(Team& team, const char* operation, const std::vector<std::size_t>& counts,
                  const std::string& what);

[[noreturn]] void reject_arrays(const char* operation, const char* cause);

/// Throws if the two are one array.
template <class One, class Other>
void require_distinct(const char* operation, const One& one, const Other& other) {
  if (static_cast<const void*>(&one) == &other)
    reject_arrays(operation, "an array that it writes cannot also be another argument");
}

}  // namespace polygpu::detail
