// Distributed arrays.
#include <numeric>

#include "operations/common.hpp"

namespace random_programs {
namespace {

struct Scatter {
  static Scatter choose(Choices& choices) {
    return {choices.array(), choices.salt(), choices.dice.percent(40)};
  }
  [[nodiscard]] std::string text() const {
    return concat("scatter ", from_pinned ? "pinned memory" : "a host range", " to ", to_text(to));
  }
  void run(Executor& executor) const {
    Array& array = executor.write(to);
    const Values values = pattern(salt, to.size());
    if (!from_pinned) return array.scatter(values);
    pg::PinnedBuffer<Value> pinned(array.shards()[0].stream(), values.size());
    std::ranges::copy(values, pinned.data());
    array.scatter(pinned);
  }
  void predict(Model& model) const { model[to] = pattern(salt, to.size()); }

  ArrayName to;
  Value salt;
  bool from_pinned;
};

struct Gather {
  static Gather choose(Choices& choices) { return {choices.array(), choices.dice.percent(40)}; }
  static void add_last_reads(Choices& choices, Script& script) {
    for (const auto& [number, array] : choices.used_arrays) script.emplace_back(Gather{array, false});
  }
  static void add_health_checks(Choices& choices, Script& script) {
    script.emplace_back(
        Gather{{0, pg::ArrayShape::vector(20), choices.machine.healthy_devices(), "block"}, false});
  }
  [[nodiscard]] std::string text() const {
    return concat("gather ", to_text(from), " to ", to_pinned ? "pinned memory" : "a host range");
  }
  void run(Executor& executor) const {
    const Array& array = executor.read(from);
    Values values(from.size());
    if (to_pinned) {
      pg::PinnedBuffer<Value> pinned(array.shards()[0].stream(), values.size());
      array.gather(pinned);
      std::ranges::copy(pinned, values.begin());
    } else {
      array.gather(values);
    }
    executor.expect(to_text(from), values, executor.model[from]);
  }

  ArrayName from;
  bool to_pinned;
};

/// Keeps the start of the result in a buffer, where later operations find it.
struct GatherOn {
  static GatherOn choose(Choices& choices) {
    const ArrayName from = choices.array();
    const BufferName buffer = choices.buffer();
    return {from, choices.stream_near(buffer.device()),
            choices.range_in(buffer, std::min(from.size(), buffer.size))};
  }
  [[nodiscard]] std::string text() const {
    return concat("gather ", to_text(from), " on ", to_text(stream), ", and copy its start to ", to_text(to));
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    const Memory destination = executor.write(queue, to.buffer);
    const Array& array = executor.read(from);
    executor.group(from.devices);
    const pg::DeviceBuffer<Value> gathered = array.gather_on(queue->stream);
    std::visit(
        [&](const auto& memory) {
          pg::copy(queue->stream, gathered.subspan(0, to.size()), row_of(memory, to));
        },
        destination);
  }
  void predict(Model& model) const { model.write(to, model[from]); }

  ArrayName from;
  StreamName stream;
  Slice to;
};

struct Redistribute {
  static Redistribute choose(Choices& choices) { return {choices.array(), choices.array()}; }
  [[nodiscard]] std::string text() const {
    return concat("redistribute ", to_text(from), " as ", to_text(to));
  }
  void run(Executor& executor) const {
    const Array& source = executor.read(from);
    executor.group(from.devices);
    executor.replace(
        to, source.redistribute(executor.group(to.devices), pg::Distribution::parse(to.distribution)));
  }
  void predict(Model& model) const { model[to] = model[from]; }

  ArrayName from, to;
};

/// By transform(), or by a user's kernel on each shard of `to` that reads the shard of `from` with no wait.
struct MixArrays {
  static MixArrays choose(Choices& choices) {
    const ArrayName from = choices.array();
    return {from, choices.twin_of(from), choices.dice.percent(50)};
  }
  [[nodiscard]] std::string text() const {
    return concat("mix ", to_text(from), " into ", to_text(to),
                  by_shards ? ", by a kernel on each shard" : ", by transform()");
  }
  void run(Executor& executor) const {
    const Array& source = executor.read(from);
    Array& destination = executor.write(to);
    if (!by_shards) return mix_arrays(source, destination);
    // An array from before a failure and one from after it need not share their streams.
    if (executor.is_at_risk() && !std::ranges::equal(source.shards(), destination.shards(), {},
                                                     &pg::Shard<Value>::stream, &pg::Shard<Value>::stream))
      executor.skip();
    for (std::size_t place = 0; place < to.devices.size(); ++place) {
      const pg::Shard<Value>& added = source.shards()[place];
      const pg::Shard<Value>& own = destination.shards()[place];
      mix_by_lambda(own.stream(), added.span().data(), own.span().data(), own.span().size());
    }
  }
  void predict(Model& model) const { model[to] = mixed(model[to], model[from]); }

  ArrayName from, to;
  bool by_shards;
};

struct Stencil {
  static Stencil choose(Choices& choices) {
    const ArrayName from = choices.array();
    return {from, choices.twin_of(from), choices.boundary};
  }
  [[nodiscard]] std::string text() const {
    return concat("stencil from ", to_text(from), " to ", to_text(to),
                  boundary == pg::Boundary::fixed ? ", fixed" : ", periodic");
  }
  void run(Executor& executor) const {
    if (from.distribution != "block") executor.skip();
    Array& source = executor.read(from);
    Array& destination = executor.write(to);
    executor.group(from.devices);
    mix_neighbours(source, destination, boundary);
  }
  void predict(Model& model) const {
    const Values& source = model[from];
    const auto size = std::ssize(source);
    const auto at = [&](std::ptrdiff_t index) -> Value {
      if (boundary == pg::Boundary::fixed && (index < 0 || index >= size)) return 0;
      return source[static_cast<std::size_t>((index % size + size) % size)];
    };
    const auto reach = static_cast<std::ptrdiff_t>(from.shape.halo * from.shape.columns);
    for (std::ptrdiff_t index = 0; Value & value : model[to]) {
      value = mix(at(index - reach), at(index + reach));
      ++index;
    }
  }

  ArrayName from, to;
  pg::Boundary boundary;
};

struct SumArray {
  static SumArray choose(Choices& choices) { return {choices.array()}; }
  [[nodiscard]] std::string text() const { return "sum " + to_text(from); }
  void run(Executor& executor) const {
    const Value sum = sum_of(executor.read(from));
    const Values& values = executor.model[from];
    executor.expect(text(), Values{sum}, Values{std::accumulate(values.begin(), values.end(), Value{0})});
  }

  ArrayName from;
};

struct DropArray {
  static DropArray choose(Choices& choices) { return {choices.array()}; }
  [[nodiscard]] std::string text() const { return "drop " + to_text(array); }
  void run(Executor& executor) const { executor.drop(array); }

  ArrayName array;
};

}  // namespace

Family array_family() {
  return {35,
          {kind<Scatter>(2), kind<Gather>(2), kind<GatherOn>(4), kind<Redistribute>(5), kind<MixArrays>(4),
           kind<Stencil>(3), kind<SumArray>(1), kind<DropArray>(1)}};
}

}  // namespace random_programs
