// Collectives from our own copies and kernels. A device reaches peers' memory straight from its kernel where
// the link allows that, and otherwise through scratch memory, a chunk at a time on two streams in turn.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>
#include <polygpu/share.hpp>

#include <algorithm>

#include "collectives/built_in/reduce_kernel.hpp"
#include "collectives/engine.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/transfer/links.hpp"

namespace polygpu::detail {
namespace {

/// Where data is staged: the scratch memory that one chunk takes on a device, for all ranks together.
constexpr std::size_t scratch_bytes_per_chunk = std::size_t{32} << 20;

/// One chunk of a Move, and the stream of the device that does it.
struct ChunkTask {
  const Stream& stream;
  std::vector<Region> sources;
  std::vector<Region> targets;
};

bool is_linked(const Stream& stream, const Region& from, const Region& to) {
  return is_direct(state_of(stream), *from.origin.device, *to.origin.device);
}

/// From the worker's own copy once it has one, so that a remote source is read once.
void spread(const ChunkTask& task, SourceLocation where) {
  const auto copy_to = [&](const Region& source, const Region& target) {
    if (source.data != target.data) copy({task.stream, where}, source, target);
  };
  const auto own = std::ranges::find(task.targets, &state_of(task.stream).device,
                                     [](const Region& target) { return target.origin.device; });
  copy_to(task.sources[0], *own);
  for (std::size_t turn = 1; turn < task.targets.size(); ++turn) {
    const auto place = static_cast<std::size_t>(own - task.targets.begin()) + turn;
    const Region& target = task.targets[place % task.targets.size()];
    if (target.data != task.sources[0].data) copy_to(*own, target);
  }
}

void reduce_chunk(const ChunkTask& task, const CheckedCollective& collective) {
  const StreamAt stream(task.stream, collective.where);
  const Operation operation(collective.shape.name(), stream);
  const Region here{.origin = {&operation.device(), nullptr}};
  const std::size_t bytes = task.sources[0].bytes();
  std::vector<DeviceBuffer<std::byte>> scratch;
  const auto reach = [&](const Region& memory, const Region& from, const Region& to) {
    require_direct(operation, state_of(task.stream), *from.origin.device, *to.origin.device);
    note_use(operation, memory.origin.block, state_of(task.stream));
    return memory.data;
  };

  ReductionOperands operands{collective.reduction, bytes / collective.type.bytes};
  for (const Region& source : task.sources) {
    const bool is_staged = !is_linked(task.stream, source, here);
    if (is_staged) copy(stream, source, region_of(scratch.emplace_back(stream, bytes)));
    operands.sources[operands.source_count++] =
        is_staged ? scratch.back().data() : reach(source, source, here);
  }
  std::vector<Region> staged_targets;
  for (const Region& target : task.targets) {
    if (is_linked(task.stream, here, target)) {
      operands.targets[operands.target_count++] = reach(target, here, target);
    } else {
      staged_targets.push_back(target);
    }
  }
  if (!staged_targets.empty())
    operands.targets[operands.target_count++] = scratch.emplace_back(stream, bytes).data();
  launch_reduction(stream, collective.type.number, operands);
  for (const Region& target : staged_targets) copy(stream, region_of(scratch.back()), target);
}

/// Owns a second stream for each rank, on which every other staged chunk runs. Only the thread that is
/// calling the communicator touches it, so it has no lock.
class BuiltInEngine final : public Engine {
 public:
  explicit BuiltInEngine(const Members& members) : streams_(members.streams) {
    if (streams_.size() > max_built_in_ranks)
      reject("a communicator has at most ", max_built_in_ranks, " devices in a process, not ",
             streams_.size());
    for (const Stream& stream : streams_) {
      // Now, since a probe would wait for whatever the user queues later.
      for (const Stream& other : streams_) {
        if (!is_direct(state_of(stream), state_of(stream).device, state_of(other).device)) stages_ = true;
      }
      second_streams_.emplace_back(stream.device(), stream.priority());
    }
  }

  [[nodiscard]] std::string_view name() const override { return "built-in"; }

  // The caller has made the streams wait for each other, and will again.
  void run(const CheckedCollective& collective) override {
    const auto& [shape, type, reduction, inputs, outputs, where] = collective;
    const std::size_t granule = std::max<std::size_t>(1, reduction_pack_bytes / type.bytes);
    const std::vector<Move> moves = plan_moves(shape, granule);
    std::size_t longest = 0;
    for (const Move& move : moves) longest = std::max(longest, move.count);
    const std::size_t chunk =
        stages_ ? divide_up(scratch_bytes_per_chunk / shape.ranks, granule * type.bytes) * granule : longest;

    const bool takes_turns = longest > chunk;
    if (takes_turns) wait_pairwise(second_streams_, streams_);
    for (std::size_t first = 0; first < longest; first += chunk) {
      for (const Move& move : moves) {
        if (first < move.count)
          run_chunk(collective, move, {first, std::min(first + chunk, move.count)}, chunk);
      }
    }
    if (takes_turns) wait_pairwise(streams_, second_streams_);
  }

  void run(const Exchange& exchange) override {
    for (const LocalMessage& send : exchange.sends)
      streams_[send.peer].wait(streams_[send.place], exchange.where);
    for (std::size_t i = 0; i < exchange.sends.size(); ++i) {
      const LocalMessage& receive = exchange.receives[i];
      copy({streams_[receive.place], exchange.where}, exchange.sends[i].memory, receive.memory);
    }
    for (const LocalMessage& send : exchange.sends)
      streams_[send.place].wait(streams_[send.peer], exchange.where);
  }

  void abandon() noexcept override {
    for (const Stream& stream : second_streams_) state_of(stream).abandon();
  }

 private:
  static void wait_pairwise(const std::vector<Stream>& waiters, const std::vector<Stream>& awaited) {
    for (std::size_t place = 0; place < waiters.size(); ++place) waiters[place].wait(awaited[place], {});
  }

  void run_chunk(const CheckedCollective& collective, const Move& move, Range range,
                 std::size_t chunk) const {
    const auto regions = [&](const std::vector<Move::Place>& places, const std::vector<Region>& operands) {
      std::vector<Region> found;
      for (const auto [rank, first] : places)
        found.push_back(elements_of(operands[rank], collective.type, first + range.begin, range.size()));
      return found;
    };
    const ChunkTask task{(range.begin / chunk % 2 == 0 ? streams_ : second_streams_)[move.worker],
                         regions(move.sources, collective.inputs), regions(move.targets, collective.outputs)};
    if (collective.shape.reduces()) return reduce_chunk(task, collective);
    spread(task, collective.where);
  }

  std::vector<Stream> streams_;
  std::vector<Stream> second_streams_;
  bool stages_ = false;  ///< Some pair of devices has no direct link.
};

}  // namespace

std::unique_ptr<Engine> make_built_in_engine(const Members& members) {
  return std::make_unique<BuiltInEngine>(members);
}

}  // namespace polygpu::detail
