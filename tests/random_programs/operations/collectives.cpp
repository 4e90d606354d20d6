// Collectives and messages, among the ranks of one process.
#include <array>

#include "operations/common.hpp"

namespace random_programs {
namespace {

using Spans = std::vector<pg::DeviceSpan<Value>>;

struct Collective {
  enum class Kind : std::uint8_t {
    all_reduce,
    reduce,
    broadcast,
    all_gather,
    reduce_scatter,
    all_to_all,
    ring
  };
  static constexpr std::array names{"all_reduce",
                                    "reduce",
                                    "broadcast",
                                    "all_gather",
                                    "reduce_scatter",
                                    "all_to_all",
                                    "send_and_receive in a ring"};

  static Collective choose(Choices& choices) {
    Ranks ranks = choices.ranks();
    if (choices.dice.percent(50)) std::swap(ranks.first, ranks.second);
    const auto kind = static_cast<Kind>(choices.dice.below(names.size()));
    const bool is_in_place =
        (kind == Kind::all_reduce || kind == Kind::broadcast) && choices.dice.percent(50);
    return {kind, ranks.devices, ranks.first, is_in_place ? ranks.first : ranks.second,
            choices.dice.below(ranks.devices.size())};
  }
  [[nodiscard]] std::string text() const {
    std::string line = concat(names.at(static_cast<std::size_t>(kind)), " from");
    for (const BufferName& input : inputs) line += ' ' + to_text(input);
    line += " to";
    for (const BufferName& output : outputs) line += ' ' + to_text(output);
    return kind == Kind::reduce || kind == Kind::broadcast ? concat(line, ", root ", root) : line;
  }
  void run(Executor& executor) const {
    auto& [communicator, queues] = executor.communicator(devices);
    Spans from;
    Spans to;
    for (std::size_t rank = 0; rank < devices.size(); ++rank) {
      from.push_back(on_device(executor.read(queues[rank], inputs[rank])));
      to.push_back(on_device(executor.write(queues[rank], outputs[rank])));
      if (kind == Kind::all_gather) from.back() = from.back().subspan(0, part());
      if (kind == Kind::reduce_scatter) to.back() = to.back().subspan(0, part());
    }
    executor.expect_all_or_nothing();
    switch (kind) {
      case Kind::all_reduce: return communicator.all_reduce(from, to);
      case Kind::reduce: return communicator.reduce(from, to, root);
      case Kind::broadcast: return communicator.broadcast(from, to, root);
      case Kind::all_gather: return communicator.all_gather(from, to);
      case Kind::reduce_scatter: return communicator.reduce_scatter(from, to);
      case Kind::all_to_all: return communicator.all_to_all(from, to);
      case Kind::ring: return send_round_the_ring(communicator, from, to);
    }
  }
  void predict(Model& model) const {
    std::vector<Values> given;
    for (const BufferName& input : inputs) given.push_back(model[input]);
    for (std::size_t rank = 0; rank < devices.size(); ++rank) {
      for (std::size_t index = 0; Value & value : model[outputs[rank]])
        value = result(given, rank, index++).value_or(value);
    }
  }

  /// An element of a rank's output, or nothing if it is not written.
  [[nodiscard]] std::optional<Value> result(const std::vector<Values>& given, std::size_t rank,
                                            std::size_t index) const {
    const auto sum_at = [&](std::size_t place) {
      Value sum = 0;
      for (const Values& input : given) sum += input[place];
      return sum;
    };
    switch (kind) {
      case Kind::all_reduce: return sum_at(index);
      case Kind::reduce: return rank == root ? std::optional(sum_at(index)) : std::nullopt;
      case Kind::broadcast: return given[root][index];
      case Kind::all_gather: return given[index / part()][index % part()];
      case Kind::reduce_scatter:
        return index < part() ? std::optional(sum_at(rank * part() + index)) : std::nullopt;
      case Kind::all_to_all: return given[index / part()][rank * part() + index % part()];
      case Kind::ring: return given[(rank + 1) % given.size()][index];
    }
    return std::nullopt;
  }
  static void send_round_the_ring(pg::Communicator& communicator, const Spans& from, const Spans& to) {
    std::vector<pg::Send> sends;
    std::vector<pg::Receive> receives;
    for (std::size_t rank = 0; rank < to.size(); ++rank) {
      const std::size_t next = (rank + 1) % to.size();
      sends.emplace_back(from[next], rank);
      receives.emplace_back(to[rank], next);
    }
    communicator.send_and_receive(sends, receives);
  }
  [[nodiscard]] std::size_t part() const { return inputs[0].size / devices.size(); }

  Kind kind;
  Devices devices;
  std::vector<BufferName> inputs, outputs;
  std::size_t root;
};

struct SynchronizeRanks {
  static SynchronizeRanks choose(Choices& choices) {
    return {choices.ranks().devices, choices.dice.percent(50)};
  }
  [[nodiscard]] std::string text() const {
    return concat("synchronize the communicator on ", to_text(devices),
                  after_barrier ? ", after a barrier" : "");
  }
  void run(Executor& executor) const {
    auto& [communicator, queues] = executor.communicator(devices);
    if (after_barrier) communicator.barrier();
    communicator.synchronize();
    for (const SharedQueue& queue : queues) executor.saw_finish(queue->clock);
  }

  Devices devices;
  bool after_barrier;
};

struct DropCommunicator {
  static DropCommunicator choose(Choices&) { return {}; }
  [[nodiscard]] std::string text() const { return "drop the communicator"; }
  void run(Executor& executor) const { executor.drop_communicator(); }
};

}  // namespace

Family collective_family() {
  return {25, {kind<Collective>(10), kind<SynchronizeRanks>(2), kind<DropCommunicator>(1)}};
}

}  // namespace random_programs
