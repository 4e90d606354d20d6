// Collectives from our own copies and kernels. A device reaches peers' memory straight from its kernel where
// the link allows that, and otherwise through scratch memory, a chunk at a time on two streams in turn.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>
#include <polygpu/share.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "collectives/built_in/reduce_kernel.hpp"
#include "collectives/engine.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/transfer/links.hpp"
#include "runtime/transfer/transfers.hpp"

namespace polygpu::detail {
namespace {

/// Where data is staged: the scratch memory that one chunk takes on a device, for all ranks together.
/// Two chunks are under way at a time.
constexpr std::size_t scratch_bytes_per_chunk = std::size_t{16} << 20;

/// One chunk of a Move, and the stream of the device that does it.
struct ChunkTask {
  const Stream& stream;
  std::vector<Region> sources;
  std::vector<Region> targets;
};

/// Which links between the ranks' devices are direct, as they were at the start of one collective.
class RankLinks {
 public:
  explicit RankLinks(const std::vector<Stream>& streams) : ranks_(streams.size()) {
    for (const Stream& from : streams) {
      for (const Stream& to : streams)
        is_direct_.push_back(detail::is_direct(state_of(from), state_of(from).device, state_of(to).device));
    }
  }

  [[nodiscard]] bool is_direct(std::size_t from, std::size_t to) const {
    return is_direct_[from * ranks_ + to];
  }
  [[nodiscard]] bool are_all_direct() const { return std::ranges::count(is_direct_, false) == 0; }

  /// The pieces of scratch memory that a reduction needs: one for each staged source, and one for all staged
  /// targets.
  [[nodiscard]] std::size_t scratch_pieces(const Move& move) const {
    const auto sources = std::ranges::count_if(
        move.sources, [&](const Move::Place& source) { return !is_direct(source.rank, move.worker); });
    const bool stages_a_target = std::ranges::any_of(
        move.targets, [&](const Move::Place& target) { return !is_direct(move.worker, target.rank); });
    return static_cast<std::size_t>(sources) + (stages_a_target ? 1 : 0);
  }

 private:
  std::size_t ranks_;
  std::vector<bool> is_direct_;
};

/// How one collective is carried out, with the memory for it.
struct CollectivePlan {
  RankLinks links;
  std::vector<Move> moves;
  std::size_t longest = 0;  ///< The elements of the longest move.
  std::size_t chunk = 0;    ///< The elements of a move that are done at a time.
  /// For a reduction: a buffer for each move, on each of the two streams that take turns at it.
  std::array<std::vector<DeviceBuffer<std::byte>>, 2> scratch{};

  [[nodiscard]] bool takes_turns() const { return longest > chunk; }
};

/// So that every piece of a scratch buffer is aligned like the whole.
std::size_t scratch_pitch(std::size_t piece_bytes) {
  return divide_up(piece_bytes, buffer_alignment) * buffer_alignment;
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

void reduce_chunk(const ChunkTask& task, const CheckedCollective& collective, const Move& move,
                  const RankLinks& links, DeviceSpan<std::byte> scratch) {
  const StreamAt stream(task.stream, collective.where);
  const Operation operation(collective.shape.name(), stream);
  DeviceState& here = operation.device();
  const std::size_t bytes = task.sources[0].bytes();
  const auto take_scratch = [&] {
    const DeviceSpan<std::byte> piece = scratch.subspan(0, bytes);
    scratch = scratch.subspan(scratch_pitch(bytes));
    return region_of(piece);
  };
  const auto reach = [&](const Region& memory, DeviceState& from, DeviceState& to) {
    require_direct(operation, state_of(task.stream), from, to);
    note_use(operation, memory.origin.block, state_of(task.stream));
    return memory.data;
  };

  ReductionOperands operands{collective.reduction, bytes / collective.type.bytes};
  for (std::size_t place = 0; const Region& source : task.sources) {
    if (links.is_direct(move.sources[place++].rank, move.worker)) {
      operands.sources[operands.source_count++] = reach(source, *source.origin.device, here);
    } else {
      const Region staged = take_scratch();
      copy(stream, source, staged);
      operands.sources[operands.source_count++] = staged.data;
    }
  }
  std::vector<Region> staged_targets;
  for (std::size_t place = 0; const Region& target : task.targets) {
    if (links.is_direct(move.worker, move.targets[place++].rank)) {
      operands.targets[operands.target_count++] = reach(target, here, *target.origin.device);
    } else {
      staged_targets.push_back(target);
    }
  }
  const Region result = staged_targets.empty() ? Region{} : take_scratch();
  if (!staged_targets.empty()) operands.targets[operands.target_count++] = result.data;
  launch_reduction(stream, collective.type.number, operands);
  for (const Region& target : staged_targets) copy(stream, result, target);
}

/// Owns a second stream for each rank, on which every other staged chunk runs. Only the thread that is
/// calling the communicator touches it, so it has no lock.
class BuiltInEngine final : public Engine {
 public:
  explicit BuiltInEngine(const Members& members) : streams_(members.streams) {
    if (streams_.size() > max_built_in_ranks)
      reject("a communicator has at most ", max_built_in_ranks, " devices in a process, not ",
             streams_.size());
    // The links are probed now, since a probe would wait for whatever the user queues later.
    static_cast<void>(RankLinks(streams_));
    for (const Stream& stream : streams_) second_streams_.emplace_back(stream.device(), stream.priority());
  }

  [[nodiscard]] std::string_view name() const override { return "built-in"; }

  void reserve(const CheckedCollective& collective) override {
    const auto& [shape, type, reduction, inputs, outputs, where] = collective;
    const std::size_t granule = std::max<std::size_t>(1, reduction_pack_bytes / type.bytes);
    CollectivePlan plan{RankLinks(streams_), plan_moves(shape, granule)};
    for (const Move& move : plan.moves) plan.longest = std::max(plan.longest, move.count);
    plan.chunk = plan.links.are_all_direct()
                     ? plan.longest
                     : divide_up(scratch_bytes_per_chunk / shape.ranks, granule * type.bytes) * granule;
    if (plan.longest != 0) reserve_slots(shape.name(), plan.links, where);
    for (std::size_t turn = 0; shape.reduces() && turn < (plan.takes_turns() ? 2 : 1); ++turn) {
      for (const Move& move : plan.moves) {
        const std::size_t pitch = scratch_pitch(std::min(plan.chunk, move.count) * type.bytes);
        plan.scratch.at(turn).emplace_back(StreamAt(stream_of(move, turn), where),
                                           plan.links.scratch_pieces(move) * pitch);
      }
    }
    reserved_ = std::move(plan);
  }

  void reserve(const Exchange& exchange) override {
    reserve_slots("send_and_receive", RankLinks(streams_), exchange.where);
  }

  // The caller has made the streams wait for each other, and will again.
  void run(const CheckedCollective& collective) override {
    CollectivePlan plan =
        std::exchange(reserved_, std::nullopt).value();  // NOLINT(bugprone-unchecked-optional-access)
    if (plan.takes_turns()) wait_pairwise(second_streams_, streams_);
    for (std::size_t first = 0; first < plan.longest; first += plan.chunk) {
      for (std::size_t number = 0; number < plan.moves.size(); ++number) {
        if (first < plan.moves[number].count) run_chunk(collective, plan, number, first);
      }
    }
    if (plan.takes_turns()) wait_pairwise(streams_, second_streams_);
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

  [[nodiscard]] const Stream& stream_of(const Move& move, std::size_t turn) const {
    return (turn == 0 ? streams_ : second_streams_)[move.worker];
  }

  void reserve_slots(const char* name, const RankLinks& links, SourceLocation where) const {
    if (links.are_all_direct()) return;
    for (const Stream& stream : streams_) reserve_staging({name, {stream, where}}, state_of(stream).device);
  }

  /// The chunk of a move that begins at its element `start`.
  void run_chunk(const CheckedCollective& collective, CollectivePlan& plan, std::size_t move_number,
                 std::size_t start) const {
    const Move& move = plan.moves[move_number];
    const Range range{start, std::min(start + plan.chunk, move.count)};
    const std::size_t turn = start / plan.chunk % 2;
    const auto regions = [&](const std::vector<Move::Place>& places, const std::vector<Region>& operands) {
      std::vector<Region> found;
      for (const auto [rank, first] : places)
        found.push_back(elements_of(operands[rank], collective.type, first + range.begin, range.size()));
      return found;
    };
    const ChunkTask task{stream_of(move, turn), regions(move.sources, collective.inputs),
                         regions(move.targets, collective.outputs)};
    if (!collective.shape.reduces()) return spread(task, collective.where);
    reduce_chunk(task, collective, move, plan.links, plan.scratch.at(turn)[move_number]);
  }

  std::vector<Stream> streams_;
  std::vector<Stream> second_streams_;
  std::optional<CollectivePlan> reserved_;  ///< From reserve() to run().
};

}  // namespace

std::unique_ptr<Engine> make_built_in_engine(const Members& members) {
  return std::make_unique<BuiltInEngine>(members);
}

}  // namespace polygpu::detail
