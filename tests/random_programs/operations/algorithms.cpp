// The algorithms, on spans and on distributed arrays, against the standard library's.
#include <array>

#include "algorithm_model.hpp"
#include "operations/common.hpp"

namespace random_programs {
namespace {

namespace reference = test::model;
using test::OnDistributed;

enum class Algorithm : std::uint8_t {
  reduce,
  find_extremes,
  inclusive_scan,
  exclusive_scan,
  sort,
  sort_by_key,
  copy_if,
  partition,
  unique,
  reduce_by_key,
  histogram,
  gather,
  scatter,
  fill_uniform,
  migrate,  ///< For arrays alone, and so the last.
};

constexpr std::array algorithm_names{"reduce",  "find_extremes", "inclusive_scan", "exclusive_scan",
                                     "sort",    "sort_by_key",   "copy_if",        "partition",
                                     "unique",  "reduce_by_key", "histogram",      "gather",
                                     "scatter", "fill_uniform",  "migrate"};
/// Sorting a large buffer would take the simulator's one thread too long.
constexpr std::size_t max_algorithm_elements = 5000;
constexpr Value histogram_bins = 5;

/// One use of an algorithm. It reads an input, and leaves its result at the start of an output of the same
/// size.
struct AlgorithmCall {
  /// Few distinct ones, so that there are runs and ties.
  [[nodiscard]] Values keys(std::size_t size) const { return reference::uniform(size, salt, 0, 3); }
  [[nodiscard]] Values indices(std::size_t size) const { return reference::permutation(size, salt); }
  [[nodiscard]] const char* name() const { return algorithm_names.at(static_cast<std::size_t>(algorithm)); }

  /// What it writes. `ranks` is for migrate.
  [[nodiscard]] Values result(const Values& input, Value ranks = 1) const {
    const std::size_t size = input.size();
    switch (algorithm) {
      case Algorithm::reduce: return {reference::sum(input)};
      case Algorithm::inclusive_scan: return reference::inclusive_scan(input);
      case Algorithm::exclusive_scan: return reference::exclusive_scan(input, salt);
      case Algorithm::sort: return reference::sorted(input);
      case Algorithm::sort_by_key: return reference::sorted(keys(size));
      case Algorithm::copy_if: return reference::copy_if(input);
      case Algorithm::partition: return reference::partition(input);
      case Algorithm::unique: return reference::unique(keys(size));
      case Algorithm::reduce_by_key: return reference::reduce_by_key(keys(size), input);
      case Algorithm::gather: return reference::gather(input, indices(size));
      case Algorithm::scatter: return reference::scatter(input, indices(size), input);
      case Algorithm::fill_uniform: return keys(size);
      case Algorithm::migrate: return reference::migrate(input, ranks);
      default: return {};
    }
  }

  Algorithm algorithm;
  Value salt;
};

Values narrowed(const std::vector<std::size_t>& numbers) { return {numbers.begin(), numbers.end()}; }

Values as_values(test::Found smallest, test::Found largest) {
  return narrowed({smallest.first, smallest.second, largest.first, largest.second});
}

template <class T>
pg::DeviceBuffer<T> on_stream(const pg::Stream& stream, const std::vector<T>& values) {
  pg::DeviceBuffer<T> buffer(stream, values.size());
  pg::copy(stream, values, buffer);
  return buffer;
}

Values read_back(const pg::DeviceBuffer<std::size_t>& buffer) {
  std::vector<std::size_t> numbers(buffer.size());
  pg::copy(buffer.stream(), buffer, numbers);
  buffer.stream().synchronize();  // It throws if a device that the numbers depend on is lost.
  return narrowed(numbers);
}

/// Most of these leave their result on the device, with no wait.
struct OnSpan {
  static OnSpan choose(Choices& choices) {
    const BufferName destination = choices.device_buffer();
    const BufferName source = choices.buffer_where(
        [&](const BufferName& buffer) { return buffer.number != destination.number && !buffer.is_pinned; });
    const auto [from, to] = choices.ranges_in(source, destination);
    return {{static_cast<Algorithm>(choices.dice.below(algorithm_names.size() - 1)), choices.salt()},
            choices.stream_on(destination.device()),
            from,
            to};
  }
  [[nodiscard]] std::string text() const {
    return concat(call.name(), " from ", to_text(from), " to ", to_text(to), " on ", to_text(stream));
  }

  void run(Executor& executor) const {
    if (to.size() == 0 || to.size() > max_algorithm_elements) executor.skip();
    const SharedQueue queue = executor.queue(stream);
    const test::OnSpans on{queue->stream};
    // The source may be on a device that this one's kernels cannot reach.
    pg::DeviceBuffer<Value> input(on.stream, from.size());
    pg::copy(on.stream, row_of(on_device(executor.read(queue, from.buffer)), from), input);
    queue_on(executor, on, input, row_of(on_device(executor.write(queue, to.buffer)), to));
  }

  void queue_on(Executor& executor, const test::OnSpans& on, pg::DeviceBuffer<Value>& input,
                pg::DeviceSpan<Value> output) const {
    const Values on_host = executor.model.read(from);
    const std::size_t size = input.size();
    const auto keys = [&] { return on_stream(on.stream, call.keys(size)); };
    const auto expect_count = [&](const pg::Pending<std::size_t>& count, std::size_t expected) {
      if (call.salt % 2 == 0) executor.expect(text(), narrowed({count.value()}), narrowed({expected}));
    };
    switch (call.algorithm) {
      case Algorithm::reduce: return on.sum(input).into(output.subspan(0, 1));
      case Algorithm::find_extremes:
        return executor.expect(text(), as_values(on.smallest(input), on.largest(input)),
                               as_values(reference::smallest(on_host), reference::largest(on_host)));
      case Algorithm::inclusive_scan: return on.inclusive_scan(input, output);
      case Algorithm::exclusive_scan: return on.exclusive_scan(input, output, call.salt);
      case Algorithm::sort: pg::copy(on.stream, input, output); return on.sort(output);
      case Algorithm::sort_by_key: {
        auto places = on_stream(on.stream, reference::sorted_places(Values(size)));
        pg::copy(on.stream, keys(), output);
        on.sort_by_key(output, places);
        return executor.expect(text(), read_back(places),
                               narrowed(reference::sorted_places(call.keys(size))));
      }
      case Algorithm::copy_if: return expect_count(on.copy_if(input, output), call.result(on_host).size());
      case Algorithm::partition:
        pg::copy(on.stream, input, output);
        return expect_count(on.partition(output), reference::copy_if(on_host).size());
      case Algorithm::unique: return expect_count(on.unique(keys(), output), call.result(on_host).size());
      case Algorithm::reduce_by_key:
        return expect_count(on.reduce_by_key(keys(), input, keys(), output), call.result(on_host).size());
      case Algorithm::histogram: {
        pg::DeviceBuffer<std::size_t> counts(on.stream, histogram_bins);
        on.histogram(input, counts, histogram_bins + 1);
        return executor.expect(text(), read_back(counts),
                               narrowed(reference::histogram(on_host, histogram_bins, histogram_bins + 1)));
      }
      case Algorithm::gather:
        return expect_count(on.gather(input, on_stream(on.stream, call.indices(size)), output), 0);
      case Algorithm::scatter:
        return expect_count(on.scatter(input, on_stream(on.stream, call.indices(size)), output), 0);
      default: return on.fill_uniform(output, call.salt, 0, 3);
    }
  }

  void predict(Model& model) const {
    Values output = model.read(to);
    std::ranges::copy(call.result(model.read(from)), output.begin());
    model.write(to, output);
  }

  AlgorithmCall call;
  StreamName stream;
  Slice from, to;
};

/// A result of another size than the arrays is compared at once, and the output stays as it was.
struct OnArray {
  static OnArray choose(Choices& choices) {
    const ArrayName from = choices.array();
    return {{static_cast<Algorithm>(choices.dice.below(algorithm_names.size())), choices.salt()},
            from,
            choices.twin_of(from)};
  }
  [[nodiscard]] std::string text() const {
    return concat(call.name(), " from ", to_text(from), " to ", to_text(to));
  }

  [[nodiscard]] bool is_one_of(std::initializer_list<Algorithm> algorithms) const {
    return std::ranges::count(algorithms, call.algorithm) != 0;
  }
  [[nodiscard]] bool writes() const {
    using enum Algorithm;
    return !is_one_of({reduce, find_extremes, copy_if, unique, reduce_by_key, histogram, migrate});
  }

  void run(Executor& executor) const {
    using enum Algorithm;
    if (from.distribution != "block" && !is_one_of({reduce, find_extremes, histogram, fill_uniform}))
      executor.skip();
    const Array& input = executor.read(from);
    executor.group(from.devices);
    if (writes()) return write(executor, input, executor.write(to));
    const Values& on_host = executor.model[from];
    const auto ranks = static_cast<Value>(from.devices.size());
    const auto keys = [&] { return beside(input, call.keys(from.size())); };
    const auto expect_result = [&](const Array& made) {
      executor.expect(text(), gathered(made), call.result(on_host, ranks));
    };
    switch (call.algorithm) {
      case reduce:
        return executor.expect(
            text(),
            narrowed({OnDistributed::sum(input).value(), OnDistributed::dot(input, input).value() >> 16}),
            narrowed({reference::sum(on_host), reference::dot(on_host, on_host) >> 16}));
      case find_extremes:
        return executor.expect(text(),
                               as_values(OnDistributed::smallest(input), OnDistributed::largest(input)),
                               as_values(reference::smallest(on_host), reference::largest(on_host)));
      case copy_if: return expect_result(OnDistributed::copy_if(input));
      case unique: return expect_result(OnDistributed::unique(keys()));
      case reduce_by_key: return expect_result(OnDistributed::reduce_by_key(keys(), input).second);
      case migrate: return expect_result(OnDistributed::migrate(input, ranks));
      default:
        return executor.expect(
            text(), read_back(OnDistributed::histogram(input, histogram_bins, histogram_bins + 1).back()),
            narrowed(reference::histogram(on_host, histogram_bins, histogram_bins + 1)));
    }
  }

  void write(Executor& executor, const Array& input, Array& output) const {
    const std::size_t size = from.size();
    if (is_one_of({Algorithm::sort, Algorithm::partition})) copy_array(input, output);
    switch (call.algorithm) {
      case Algorithm::inclusive_scan: return OnDistributed::inclusive_scan(input, output);
      case Algorithm::exclusive_scan: return OnDistributed::exclusive_scan(input, output, call.salt);
      case Algorithm::sort: return OnDistributed::sort(output);
      case Algorithm::sort_by_key: {
        auto places = beside(input, reference::sorted_places(Values(size)));
        output.scatter(call.keys(size));
        OnDistributed::sort_by_key(output, places);
        return executor.expect(text(), gathered(places), narrowed(reference::sorted_places(call.keys(size))));
      }
      case Algorithm::partition:
        return executor.expect(text(), narrowed({OnDistributed::partition(output)}),
                               narrowed({reference::copy_if(executor.model[from]).size()}));
      case Algorithm::gather: return OnDistributed::gather(input, beside(input, call.indices(size)), output);
      case Algorithm::scatter:
        return OnDistributed::scatter(input, beside(input, call.indices(size)), output);
      default: return OnDistributed::fill_uniform(output, call.salt, 0, 3);
    }
  }

  void predict(Model& model) const {
    if (writes()) model[to] = call.result(model[from]);
  }

  /// A new array that is divided like another in blocks.
  template <class T>
  static pg::DistributedArray<T> beside(const Array& other, const std::vector<T>& values) {
    pg::DistributedArray<T> array(other.group(), other.shape());
    array.scatter(values);
    return array;
  }
  template <class T>
  static Values gathered(const pg::DistributedArray<T>& array) {
    std::vector<T> values(array.size());
    array.gather(values);
    return {values.begin(), values.end()};
  }
  static void copy_array(const Array& input, Array& output) {
    for (std::size_t place = 0; const auto& shard : output.shards())
      pg::copy(shard.stream(), input.shards()[place++].span(), shard.span());
  }

  AlgorithmCall call;
  ArrayName from, to;
};

}  // namespace

Family algorithm_family() { return {30, {kind<OnSpan>(5), kind<OnArray>(5)}}; }

}  // namespace random_programs
