// Algorithms that keep some of their input, for spans of any length. The first piece's results go straight to
// the output. Only the device knows where they end, so each later piece's are appended by kernels.
#pragma once

#include <polygpu/algorithms/detail/primitives.hpp>
#include <polygpu/copy.hpp>

#include <cstddef>
#include <functional>

namespace polygpu::detail {

/// Keeps the elements for which the predicate is true.
template <class T, class Predicate>
struct Select {
  using Key = T;
  using Value = NoValue;
  static constexpr bool has_runs = false;

  int run(PrimitiveCall& call, Records<const T, const NoValue> input, Records<T, NoValue> output,
          std::size_t* count, int size) const {
    return primitives::select(call, input.keys, output.keys, count, size, predicate);
  }
  POLYGPU_DEVICE static bool are_one_run(const T& /*earlier*/, const T& /*later*/) { return false; }

  Returning<bool, Predicate> predicate;
};

/// A predicate or its opposite. They have one type, so that a partition compiles one selection for both.
template <class Predicate>
struct Gives {
  template <class T>
  POLYGPU_DEVICE bool operator()(const T& element) const {
    return static_cast<bool>(predicate(element)) == wanted;
  }

  Predicate predicate;
  bool wanted;
};

/// Keeps the first of each run of equal elements.
template <class T>
struct Unique {
  using Key = T;
  using Value = NoValue;
  static constexpr bool has_runs = true;

  int run(PrimitiveCall& call, Records<const T, const NoValue> input, Records<T, NoValue> output,
          std::size_t* count, int size) const {
    return primitives::unique(call, input.keys, output.keys, count, size);
  }
  POLYGPU_DEVICE static bool are_one_run(const T& earlier, const T& later) { return earlier == later; }
};

/// Keeps a key of each run of equal keys, and the combination of the run's values.
template <class K, class V, class Combine>
struct ReduceByKey {
  using Key = K;
  using Value = V;
  static constexpr bool has_runs = true;

  int run(PrimitiveCall& call, Records<const K, const V> input, Records<K, V> output, std::size_t* count,
          int size) const {
    return primitives::reduce_by_key(call, input, output, count, size,
                                     as_primitive_operation<V>(combine.function));
  }
  POLYGPU_DEVICE static bool are_one_run(const K& earlier, const K& later) { return earlier == later; }

  Returning<V, Combine> combine;
};

template <class Rule>
using InputOf = Records<const typename Rule::Key, const typename Rule::Value>;
template <class Rule>
using OutputOf = Records<typename Rule::Key, typename Rule::Value>;

/// Which of a piece's results are appended, and where.
struct Splice {
  std::size_t count;    ///< All that the piece gave.
  std::size_t skipped;  ///< 1 if the first belongs to the run before it.
  std::size_t to;
};

/// Looks at the seam before a piece, and adds the piece's results to the total.
template <class Rule>
struct PlanSplice {
  POLYGPU_DEVICE void operator()() const {
    const bool continues_run = Rule::are_one_run(piece_input.keys[-1], piece_input.keys[0]);
    if constexpr (has_values<typename Rule::Value>) {
      if (continues_run) {
        const auto combined = rule.combine(output.values[*total - 1], piece_output.values[0]);
        output.values[*total - 1] = combined;
      }
    }
    splice->skipped = continues_run ? 1 : 0;
    splice->to = *total;
    *total += splice->count - splice->skipped;
  }

  Rule rule;
  InputOf<Rule> piece_input;
  OutputOf<Rule> piece_output, output;
  Splice* splice;
  std::size_t* total;
};

template <class Key, class Value>
struct Append {
  POLYGPU_DEVICE void operator()(std::size_t index) const {
    if (index < splice->skipped || index >= splice->count) return;
    const std::size_t to = splice->to + index - splice->skipped;
    output.keys[to] = piece_output.keys[index];
    if constexpr (has_values<Value>) output.values[to] = piece_output.values[index];
  }

  Records<Key, Value> piece_output, output;
  const Splice* splice;
};

/// Applies a rule to `size` records, and returns a buffer with the number of results.
template <class Rule>
DeviceBuffer<std::byte> compact(const char* name, const StreamAt& stream, const Rule& rule,
                                InputOf<Rule> input, OutputOf<Rule> output, std::size_t size) {
  using Key = typename Rule::Key;
  using Value = typename Rule::Value;
  DeviceBuffer<std::byte> count(stream, sizeof(std::size_t));
  auto* total = reinterpret_cast<std::size_t*>(count.data());
  if (size == 0) fill(stream, count, std::byte{});
  for (const Range piece : pieces_of(size)) {
    const auto run = [&](OutputOf<Rule> to, std::size_t* its_count) {
      run_primitive(name, stream, [&](PrimitiveCall& call) {
        return rule.run(call, input.from(piece.begin), to, its_count, static_cast<int>(piece.size()));
      });
    };
    if (piece.begin == 0) {
      run(output, total);
      continue;
    }
    SpareRecords<Key, Value> results(stream, piece.size());
    DeviceBuffer<Splice> splice(stream, 1);
    run(results.records(), &splice.data()->count);
    run_once(stream, PlanSplice<Rule>{rule, input.from(piece.begin), results.records(), output, splice.data(),
                                      total});
    parallel_for(stream, piece.size(), Append<Key, Value>{results.records(), output, splice.data()});
  }
  return count;
}

/// A count is a sum with one partial result.
template <class Count = std::size_t>
Pending<Count> pending_count(DeviceBuffer<std::byte> count) {
  return Pending<Count>(make_partials(std::move(count), fold_of(Count{0}, std::plus<>{})));
}

}  // namespace polygpu::detail
