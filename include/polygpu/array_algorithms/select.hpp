// Algorithms that keep some elements of a DistributedArray whose shards follow one another, or of an NdArray
// of one dimension. A result is a new array of one dimension, in which what is kept stays on its device, so
// its shards may be uneven. The host waits for their sizes, so these cannot be part of a graph.
#pragma once

#include <polygpu/algorithms/select.hpp>
#include <polygpu/detail/sequence.hpp>

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace polygpu {

namespace detail {

/// What other ranks must know of a shard, to tell whether a run of equal keys goes on through it.
template <class Rule>
struct ShardEnds {
  std::size_t runs;
  typename Rule::Key first_key, last_key;
  typename Rule::Value first_value;  ///< Of its first run.
};

template <class Rule>
struct DescribeEnds {
  POLYGPU_DEVICE void operator()() const {
    ends->runs = *count;
    ends->first_key = keys[0];
    ends->last_key = keys[size - 1];
    if constexpr (has_values<typename Rule::Value>) ends->first_value = results.values[0];
  }

  const typename Rule::Key* keys;
  std::size_t size;
  OutputOf<Rule> results;
  const std::size_t* count;
  ShardEnds<Rule>* ends;
};

/// A run belongs to the rank on which it begins. That rank takes in the rest, and the others drop theirs.
template <class Rule>
struct JoinRuns {
  POLYGPU_DEVICE void operator()() const {
    const ShardEnds<Rule>& own = ends[rank];
    std::size_t before = rank;
    while (before > 0 && ends[before - 1].runs == 0) --before;
    const bool is_continuation =
        own.runs != 0 && before > 0 && Rule::are_one_run(ends[before - 1].last_key, own.first_key);
    *kept = {is_continuation ? 1U : 0U, own.runs};
    if constexpr (has_values<typename Rule::Value>) {
      if (own.runs > (is_continuation ? 1 : 0)) take_in_later_ranks(results.values[own.runs - 1]);
    }
  }

  POLYGPU_DEVICE void take_in_later_ranks(typename Rule::Value& last_value) const {
    for (std::size_t previous = rank, next = rank + 1; next < ranks; ++next) {
      if (ends[next].runs == 0) continue;
      if (!Rule::are_one_run(ends[previous].last_key, ends[next].first_key)) return;
      const auto combined = rule.combine(last_value, ends[next].first_value);
      last_value = combined;
      if (ends[next].runs > 1) return;
      previous = next;
    }
  }

  Rule rule;
  const ShardEnds<Rule>* ends;
  std::size_t rank, ranks;
  OutputOf<Rule> results;
  Range* kept;
};

/// Applies a rule to each shard, and holds the results in scratch memory. The constructor waits for their
/// sizes.
template <class Rule>
class CompactedShards {
  using Key = typename Rule::Key;
  using Value = typename Rule::Value;

 public:
  CompactedShards(const char* name, const Rule& rule, const Sequence<Key>& keys,
                  const std::vector<DeviceSpan<Value>>& values)
      : team_(*keys.team) {
    team_.refuse_capture(name);
    std::vector<DeviceBuffer<std::byte>> counts;
    for (std::size_t place = 0; place < team_.places(); ++place) {
      const StreamAt stream(keys.stream(place), {});
      const std::size_t size = keys.spans[place].size();
      const InputOf<Rule> input{keys.spans[place].data(), has_values<Value> ? values[place].data() : nullptr};
      counts.push_back(
          compact(name, stream, rule, input, results_.emplace_back(stream, size).records(), size));
      kept_.emplace_back(stream, 1)[0] = {};
      if (!Rule::has_runs)
        copy(stream, retype<std::size_t>(counts[place].span()),
             retype<std::size_t>(kept_[place].span()).subspan(1));
    }
    if constexpr (Rule::has_runs) join_runs(rule, keys, counts);
    team_.synchronize();
  }

  [[nodiscard]] std::vector<std::size_t> sizes() const {
    std::vector<std::size_t> found;
    for (const PinnedBuffer<Range>& range : kept_) found.push_back(range[0].size());
    return found;
  }
  [[nodiscard]] std::vector<DeviceSpan<const Key>> keys() const {
    return kept_of(&SpareRecords<Key, Value>::keys);
  }
  [[nodiscard]] std::vector<DeviceSpan<const Value>> values() const {
    return kept_of(&SpareRecords<Key, Value>::values);
  }

 private:
  template <class T>
  [[nodiscard]] std::vector<DeviceSpan<const T>> kept_of(
      DeviceBuffer<T> SpareRecords<Key, Value>::* part) const {
    std::vector<DeviceSpan<const T>> spans;
    for (const PinnedBuffer<Range>& range : kept_)
      spans.push_back((results_[spans.size()].*part).subspan(range[0].begin, range[0].size()));
    return spans;
  }

  void join_runs(const Rule& rule, const Sequence<Key>& keys,
                 const std::vector<DeviceBuffer<std::byte>>& counts) {
    std::vector<DeviceBuffer<ShardEnds<Rule>>> own_ends;
    std::vector<DeviceBuffer<ShardEnds<Rule>>> all_ends;
    for (std::size_t place = 0; place < team_.places(); ++place) {
      const StreamAt stream(keys.stream(place), {});
      const DeviceSpan<Key> own = keys.spans[place];
      all_ends.emplace_back(stream, team_.ranks);
      fill(stream, retype<std::byte>(own_ends.emplace_back(stream, 1).span()), std::byte{});
      if (own.empty()) continue;
      run_once(stream, DescribeEnds<Rule>{own.data(), own.size(), results_[place].records(),
                                          reinterpret_cast<const std::size_t*>(counts[place].data()),
                                          own_ends[place].data()});
    }
    team_.communicator().all_gather(own_ends, all_ends, {});
    for (std::size_t place = 0; place < team_.places(); ++place) {
      run_once({keys.stream(place), {}},
               JoinRuns<Rule>{rule, all_ends[place].data(), team_.first_rank + place, team_.ranks,
                              results_[place].records(), kept_[place].data()});
    }
  }

  Team& team_;
  std::vector<SpareRecords<Key, Value>> results_;
  std::vector<PinnedBuffer<Range>> kept_;  ///< Which of a place's results are its own.
};

/// A new array of the model's kind with these shards.
template <class Model, class T>
auto array_of_spans(const Model& model, const std::vector<DeviceSpan<const T>>& spans) {
  std::vector<std::size_t> sizes;
  for (const DeviceSpan<const T>& span : spans) sizes.push_back(span.size());
  auto array = array_of_sizes<T>(model, sizes);
  for (std::size_t place = 0; const auto& shard : array.shards())
    polygpu::copy({shard.stream(), {}}, spans[place++], shard.span());
  return array;
}

/// Copies the spans of all ranks into a sequence from its element `first` on, and returns their number of
/// elements.
template <class T>
std::size_t copy_into_sequence(const std::vector<DeviceSpan<const T>>& spans,
                               const std::vector<std::size_t>& sizes, const Sequence<T>& to,
                               std::size_t first) {
  const Spread from = spread_of_sizes(to.team, sizes);
  const SequenceMove move(from, to, first);
  std::vector<DeviceSpan<T>> outputs;
  for (const DeviceSpan<T>& shard : to.spans) outputs.push_back(shard.subspan(move.offsets[outputs.size()]));
  to.team->communicator().all_to_all(spans, move.sent, outputs, move.received, {});
  return from.size();
}

}  // namespace detail

/// Returns the elements for which predicate(element) is true.
template <detail::Distributed Array, class Predicate>
[[nodiscard]] Array copy_if(const Array& array, const Predicate& predicate) {
  using Rule = detail::Select<typename Array::value_type, Predicate>;
  const detail::CompactedShards<Rule> kept("copy_if", {{predicate}},
                                           detail::sequence_of("copy_if", array, detail::team_of(array)), {});
  return detail::array_of_spans(array, kept.keys());
}

/// Moves the elements for which predicate(element) is true to the front of the whole array, and returns how
/// many those are. Both groups keep their order, and each shard its size.
template <detail::Distributed Array, class Predicate>
std::size_t partition(Array& array, const Predicate& predicate) {
  using Rule = detail::Select<typename Array::value_type, detail::Gives<Predicate>>;
  const auto elements = detail::sequence_of("partition", array, detail::team_of(array));
  const detail::CompactedShards<Rule> front("partition", {{{predicate, true}}}, elements, {});
  const detail::CompactedShards<Rule> back("partition", {{{predicate, false}}}, elements, {});
  const std::size_t count = detail::copy_into_sequence(front.keys(), front.sizes(), elements, 0);
  detail::copy_into_sequence(back.keys(), back.sizes(), elements, count);
  return count;
}

/// Returns the first element of each run that is equal by `==`, wherever shards end.
template <detail::Distributed Array>
[[nodiscard]] Array unique(const Array& array) {
  using Rule = detail::Unique<typename Array::value_type>;
  const detail::CompactedShards<Rule> kept("unique", {},
                                           detail::sequence_of("unique", array, detail::team_of(array)), {});
  return detail::array_of_spans(array, kept.keys());
}

/// For each run of keys that are equal by `==`, returns one of its keys and the combination of its values.
/// The keys and the values must be divided alike, and so are the results.
template <detail::Distributed Keys, detail::Distributed Values, class Combine = std::plus<>>
[[nodiscard]] std::pair<Keys, Values> reduce_by_key(const Keys& keys, const Values& values,
                                                    const Combine& combine = {}) {
  using Rule = detail::ReduceByKey<typename Keys::value_type, typename Values::value_type, Combine>;
  const char* name = "reduce_by_key";
  const auto key_sequence = detail::sequence_of(name, keys, detail::team_of(keys));
  const auto value_sequence = detail::sequence_of(name, values, key_sequence.team);
  key_sequence.require_alike(name, value_sequence);
  const detail::CompactedShards<Rule> kept(name, {{combine}}, key_sequence, value_sequence.spans);
  return {detail::array_of_spans(keys, kept.keys()), detail::array_of_spans(values, kept.values())};
}

}  // namespace polygpu
