// Collectives and messages, among the ranks of one process.
#include <polygpu/ghost_exchange.hpp>

#include <array>

#include "operations/common.hpp"

namespace random_programs {
namespace {

using Spans = std::vector<pg::DeviceSpan<Value>>;

/// The buffers of a call among all ranks, and how it gets to the devices.
struct RankOperands {
  using Call = std::function<void(pg::Communicator&, const Spans& from, const Spans& to)>;

  static RankOperands choose(Choices& choices, bool is_in_place) {
    Ranks ranks = choices.ranks();
    if (choices.dice.percent(50)) std::swap(ranks.first, ranks.second);
    RankOperands operands{ranks.devices, ranks.first, is_in_place ? ranks.first : ranks.second};
    if (choices.dice.percent(50)) {
      for (const std::size_t device : ranks.devices) operands.streams.push_back(choices.stream_on(device));
    }
    operands.is_captured = choices.dice.percent(25);
    return operands;
  }
  [[nodiscard]] std::string text() const {
    std::string line = " from";
    for (const BufferName& input : inputs) line += ' ' + to_text(input);
    line += " to";
    for (const BufferName& output : outputs) line += ' ' + to_text(output);
    if (!streams.empty()) line += " on";
    for (const StreamName& stream : streams) line += ' ' + to_text(stream);
    return is_captured ? line + ", in a graph" : line;
  }

  /// `call` gets a handle with the chosen streams.
  void run(Executor& executor, const Call& call) const {
    std::vector<SharedQueue> queues;
    for (const StreamName& stream : streams) queues.push_back(executor.queue(stream));
    const auto& [communicator, own_queues] = executor.communicator(devices);
    if (queues.empty()) queues = own_queues;
    std::vector<pg::Stream> used;
    for (const SharedQueue& queue : queues) used.push_back(queue->stream);
    pg::Communicator handle = communicator.on(used);

    Spans from;
    Spans to;
    for (std::size_t rank = 0; rank < size(); ++rank) {
      // A graph is all launched on the first stream.
      const SharedQueue& queue = queues[is_captured ? 0 : rank];
      from.push_back(on_device(executor.read(queue, inputs[rank])));
      to.push_back(on_device(executor.write(queue, outputs[rank])));
    }
    if (!is_captured) return call(handle, from, to);
    const pg::Graph graph = capture_or_skip(executor, used[0], [&] {
      for (const pg::Stream& stream : used) stream.wait(used[0]);
      call(handle, from, to);
      for (const pg::Stream& stream : used) used[0].wait(stream);
    });
    graph.launch(used[0]);
  }

  [[nodiscard]] std::vector<Values> given(Model& model) const {
    std::vector<Values> values;
    for (const BufferName& input : inputs) values.push_back(model[input]);
    return values;
  }
  [[nodiscard]] std::size_t size() const { return devices.size(); }
  [[nodiscard]] std::size_t elements() const { return inputs[0].size; }
  [[nodiscard]] std::size_t part() const { return elements() / size(); }

  Devices devices;
  std::vector<BufferName> inputs, outputs;
  std::vector<StreamName> streams{};  ///< Empty for the communicator's own.
  bool is_captured = false;
};

/// " [1 2] [3]"
std::string lists_to_text(const std::vector<std::vector<std::size_t>>& lists) {
  std::string line;
  for (const auto& list : lists) line += concat(" [", pg::text::join(list, " "), ']');
  return line;
}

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
    const auto kind = static_cast<Kind>(choices.dice.below(names.size()));
    const bool is_in_place =
        (kind == Kind::all_reduce || kind == Kind::broadcast) && choices.dice.percent(50);
    const RankOperands operands = RankOperands::choose(choices, is_in_place);
    return {kind, operands, choices.dice.below(operands.size())};
  }
  [[nodiscard]] std::string text() const {
    const std::string line = names.at(static_cast<std::size_t>(kind)) + operands.text();
    return kind == Kind::reduce || kind == Kind::broadcast ? concat(line, ", root ", root) : line;
  }
  void run(Executor& executor) const {
    operands.run(executor, [&](pg::Communicator& communicator, const Spans& from, const Spans& to) {
      executor.expect_all_or_nothing();
      call(communicator, from, to);
    });
  }
  void call(pg::Communicator& communicator, Spans from, Spans to) const {
    for (std::size_t rank = 0; rank < operands.size(); ++rank) {
      if (kind == Kind::all_gather) from[rank] = from[rank].subspan(0, part());
      if (kind == Kind::reduce_scatter) to[rank] = to[rank].subspan(0, part());
    }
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
    const std::vector<Values> given = operands.given(model);
    for (std::size_t rank = 0; rank < operands.size(); ++rank) {
      for (std::size_t index = 0; Value & value : model[operands.outputs[rank]])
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
  [[nodiscard]] std::size_t part() const { return operands.part(); }

  Kind kind;
  RankOperands operands;
  std::size_t root;
};

struct AllToAllWithCounts {
  static AllToAllWithCounts choose(Choices& choices) {
    const RankOperands operands = RankOperands::choose(choices, false);
    pg::Communicator::Counts counts(operands.size(), std::vector<std::size_t>(operands.size()));
    for (auto& of_rank : counts) {
      for (std::size_t& count : of_rank)
        count = choices.dice.percent(30) ? 0 : choices.dice.between(1, operands.part());
    }
    return {operands, counts};
  }
  [[nodiscard]] std::string text() const {
    return concat("all_to_all", operands.text(), ", sending", lists_to_text(counts));
  }
  void run(Executor& executor) const {
    operands.run(executor, [&](pg::Communicator& communicator, const Spans& from, const Spans& to) {
      executor.expect_all_or_nothing();
      communicator.all_to_all(from, counts, to, communicator.exchange_counts(counts));
    });
  }
  void predict(Model& model) const {
    std::vector<std::size_t> filled(operands.size());
    for (std::size_t from = 0; from < operands.size(); ++from) {
      auto next = model[operands.inputs[from]].begin();
      for (std::size_t to = 0; to < operands.size(); ++to) {
        for (std::size_t left = counts[from][to]; left > 0; --left)
          model[operands.outputs[to]][filled[to]++] = *next++;
      }
    }
  }

  RankOperands operands;
  pg::Communicator::Counts counts;
};

/// Each rank owns one whole buffer, and has its ghosts at the front of the other.
struct ExchangeGhosts {
  static ExchangeGhosts choose(Choices& choices) {
    ExchangeGhosts exchange{RankOperands::choose(choices, false), {}, choices.dice.percent(50)};
    const RankOperands& operands = exchange.operands;
    for (std::size_t rank = 0; rank < operands.size(); ++rank) {
      auto& list = exchange.needed.emplace_back(choices.dice.below(operands.part() + 1));
      for (std::size_t& index : list) index = choices.dice.below(operands.size() * operands.elements());
      if (choices.dice.percent(30)) std::ranges::sort(list);
    }
    return exchange;
  }
  [[nodiscard]] std::string text() const {
    return concat(is_update ? "update ghosts" : "add ghosts to their owners", operands.text(), ", needing",
                  lists_to_text(needed));
  }
  void run(Executor& executor) const {
    std::vector<pg::Range> owned;
    for (std::size_t rank = 0; rank < operands.size(); ++rank)
      owned.push_back({rank * operands.elements(), (rank + 1) * operands.elements()});
    operands.run(executor, [&](const pg::Communicator& communicator, const Spans& from, const Spans& to) {
      executor.expect_all_or_nothing();
      pg::GhostExchange plan(communicator, owned, needed);
      Spans ghosts = is_update ? to : from;
      for (std::size_t rank = 0; rank < ghosts.size(); ++rank)
        ghosts[rank] = ghosts[rank].subspan(0, needed[rank].size());
      if (is_update) return plan.update(from, ghosts);
      plan.add_to_owners(ghosts, to);
    });
  }
  void predict(Model& model) const {
    for (std::size_t rank = 0; rank < operands.size(); ++rank) {
      for (std::size_t ghost = 0; ghost < needed[rank].size(); ++ghost) {
        const std::size_t owner = needed[rank][ghost] / operands.elements();
        const std::size_t offset = needed[rank][ghost] % operands.elements();
        if (is_update) {
          model[operands.outputs[rank]][ghost] = model[operands.inputs[owner]][offset];
        } else {
          model[operands.outputs[owner]][offset] += model[operands.inputs[rank]][ghost];
        }
      }
    }
  }

  RankOperands operands;
  std::vector<std::vector<std::size_t>> needed;
  bool is_update;
};

/// Splits the communicator, broadcasts from the first rank of each part, and drops the parts at once.
struct BroadcastInParts {
  static BroadcastInParts choose(Choices& choices) {
    BroadcastInParts split{RankOperands::choose(choices, false), {}, {}};
    split.operands.is_captured = false;
    for (std::size_t rank = 0; rank < split.operands.size(); ++rank) {
      split.colours.push_back(choices.dice.one_of({-1, 0, 0, 5, 5}));
      split.keys.push_back(choices.dice.one_of({-1, 0, 1}));
    }
    return split;
  }
  [[nodiscard]] std::string text() const {
    return concat("split by colours ", pg::text::join(colours, " "), " and keys ", pg::text::join(keys, " "),
                  ", and broadcast", operands.text());
  }
  void run(Executor& executor) const {
    operands.run(executor, [&](pg::Communicator& communicator, const Spans& from, const Spans& to) {
      for (const pg::Communicator& part : communicator.split(colours, keys)) {
        std::vector<pg::Stream> streams;
        Spans part_from;
        Spans part_to;
        for (const pg::Device device : part.group()) {
          const auto rank = static_cast<std::size_t>(std::ranges::find(communicator.group(), device) -
                                                     communicator.group().begin());
          streams.push_back(communicator.stream(rank));
          part_from.push_back(from[rank]);
          part_to.push_back(to[rank]);
        }
        part.on(streams).broadcast(part_from, part_to, 0);
      }
    });
  }
  void predict(Model& model) const {
    for (std::size_t rank = 0; rank < operands.size(); ++rank) {
      if (colours[rank] < 0) continue;
      std::size_t root = rank;
      for (std::size_t other = 0; other < operands.size(); ++other) {
        if (colours[other] == colours[rank] && std::pair(keys[other], other) < std::pair(keys[root], root))
          root = other;
      }
      model[operands.outputs[rank]] = model[operands.inputs[root]];
    }
  }

  RankOperands operands;
  std::vector<int> colours, keys;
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
  return {25,
          {kind<Collective>(10), kind<AllToAllWithCounts>(2), kind<ExchangeGhosts>(3),
           kind<BroadcastInParts>(1), kind<SynchronizeRanks>(2), kind<DropCommunicator>(1)}};
}

}  // namespace random_programs
