// Collectives from our own copies and kernels. A device reaches peers' memory straight from its kernel where
// the link allows that, and otherwise through scratch memory, a chunk at a time on two streams in turn. A
// short call is all done by the first device.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/share.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "collectives/built_in/messages.hpp"
#include "collectives/built_in/rank_links.hpp"
#include "collectives/built_in/reduce_kernel.hpp"
#include "collectives/engine.hpp"
#include "collectives/recent_values.hpp"
#include "runtime/device/device_state.hpp"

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

/// The pieces of scratch memory that a reduction needs: one for each staged source, and one for all staged
/// targets.
std::size_t scratch_pieces(const Move& move, const RankLinks& links) {
  const auto sources = std::ranges::count_if(
      move.sources, [&](const Move::Place& source) { return !links.is_direct(source.rank, move.worker); });
  const bool stages_a_target = std::ranges::any_of(
      move.targets, [&](const Move::Place& target) { return !links.is_direct(move.worker, target.rank); });
  return static_cast<std::size_t>(sources) + (stages_a_target ? 1 : 0);
}

/// What a plan depends on.
struct PlanKey {
  CollectiveShape shape;
  std::size_t element_bytes;
  bool are_all_links_direct;

  friend bool operator==(const PlanKey&, const PlanKey&) = default;
};

/// How one collective is carried out.
struct CollectivePlan {
  std::vector<Move> moves;
  bool is_all_on_first = false;
  std::size_t longest = 0;  ///< The elements of the longest move.
  std::size_t chunk = 0;    ///< The elements of a move that are done at a time.

  [[nodiscard]] bool takes_turns() const { return longest > chunk; }
};

CollectivePlan plan_collective(const PlanKey& key) {
  const auto& [shape, element_bytes, are_all_links_direct] = key;
  const std::size_t granule = std::max<std::size_t>(1, reduction_pack_bytes / element_bytes);
  CollectivePlan plan{plan_moves(shape, granule)};
  std::size_t bytes = 0;
  for (const Move& move : plan.moves)
    bytes += move.count * element_bytes * (move.sources.size() + move.targets.size());
  // A barrier has no moves, and so needs no link.
  plan.is_all_on_first = plan.moves.empty() || (are_all_links_direct && bytes <= most_bytes_for_one_device);
  if (plan.is_all_on_first) plan.moves = plan_moves_on_first(shape);
  for (const Move& move : plan.moves) plan.longest = std::max(plan.longest, move.count);
  plan.chunk = are_all_links_direct
                   ? plan.longest
                   : divide_up(scratch_bytes_per_chunk / shape.ranks, granule * element_bytes) * granule;
  return plan;
}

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
  const std::size_t bytes = task.sources[0].bytes();
  const auto take_scratch = [&] {
    const DeviceSpan<std::byte> piece = scratch.subspan(0, bytes);
    scratch = scratch.subspan(scratch_pitch(bytes));
    return region_of(piece);
  };

  ReductionOperands operands{collective.reduction, bytes / collective.type.bytes};
  for (std::size_t place = 0; const Region& source : task.sources) {
    if (links.is_direct(move.sources[place++].rank, move.worker)) {
      operands.sources[operands.source_count++] = read_in_kernel(operation, task.stream, source);
    } else {
      const Region staged = take_scratch();
      copy(stream, source, staged);
      operands.sources[operands.source_count++] = staged.data;
    }
  }
  std::vector<Region> staged_targets;
  for (std::size_t place = 0; const Region& target : task.targets) {
    if (links.is_direct(move.worker, move.targets[place++].rank)) {
      operands.targets[operands.target_count++] = write_in_kernel(operation, task.stream, target);
    } else {
      staged_targets.push_back(target);
    }
  }
  const Region result = staged_targets.empty() ? Region{} : take_scratch();
  if (!staged_targets.empty()) operands.targets[operands.target_count++] = result.data;
  launch_reduction(stream, collective.type.number, operands);
  for (const Region& target : staged_targets) copy(stream, result, target);
}

/// All the moves of a collective with no arithmetic, as one kernel on the first device.
void copy_on_first(const CheckedCollective& collective, const std::vector<Move>& moves) {
  ShortCopier copier(collective.shape.name(), {collective.streams[0], collective.where});
  for (const Move& move : moves) {
    const auto piece = [&](const std::vector<Region>& operands, Move::Place place) {
      return elements_of(operands[place.rank], collective.type, place.first, move.count);
    };
    for (const Move::Place target : move.targets)
      copier.add(piece(collective.inputs, move.sources[0]), piece(collective.outputs, target));
  }
  copier.flush();
}

/// Where every other staged chunk runs. It is the stream's companion on its own device, so calls on different
/// streams share nothing, and it is abandoned with the stream.
Stream second_stream_of(const Stream& stream) { return state_of(stream).companion(state_of(stream).device); }

/// It keeps nothing on the devices between calls, so those may be on any streams. Only the thread that is
/// calling the communicator touches it, so it has no lock.
class BuiltInEngine final : public Engine {
 public:
  explicit BuiltInEngine(const DeviceGroup& group) : links_(group) {}

  [[nodiscard]] std::string_view name() const override { return "built-in"; }

  void reserve(const CheckedCollective& collective) override {
    const CollectiveShape& shape = collective.shape;
    if (shape.count != 0) links_.refresh(shape.name(), collective.streams, collective.where);
    const PlanKey key{shape, collective.type.bytes, links_.are_all_direct()};
    Reservation reserved{&plans_.find_or_make(key, [&] { return plan_collective(key); })};
    const CollectivePlan& plan = *reserved.plan;
    if (plan.takes_turns()) {
      for (const Stream& stream : collective.streams)
        reserved.second_streams.push_back(second_stream_of(stream));
    }
    const bool needs_scratch = shape.reduces() && !links_.are_all_direct();
    for (std::size_t turn = 0; needs_scratch && turn < (plan.takes_turns() ? 2 : 1); ++turn) {
      for (const Move& move : plan.moves) {
        const std::size_t pitch = scratch_pitch(std::min(plan.chunk, move.count) * collective.type.bytes);
        reserved.scratch.at(turn).emplace_back(
            StreamAt(reserved.stream(collective, move, turn), collective.where),
            scratch_pieces(move, links_) * pitch);
      }
    }
    reserved_ = std::move(reserved);
  }

  void reserve(const Exchange& exchange) override {
    links_.refresh(exchange.name, exchange.streams, exchange.where);
  }

  void run(const CheckedCollective& collective, CallEvents& events) override {
    Reservation reserved = std::exchange(reserved_, {});
    const Streams streams = collective.streams;
    if (reserved.plan->is_all_on_first) {
      events.join_into_first(streams);
      if (collective.shape.reduces()) {
        run_chunks(collective, reserved);
      } else {
        copy_on_first(collective, reserved.plan->moves);
      }
      return events.end_with_first(streams);
    }
    events.join_all(streams);
    const std::vector<Stream>& seconds = reserved.second_streams;
    for (std::size_t place = 0; place < seconds.size(); ++place) seconds[place].wait(streams[place], {});
    run_chunks(collective, reserved);
    for (std::size_t place = 0; place < seconds.size(); ++place) streams[place].wait(seconds[place], {});
    events.end_together(streams);
  }

  void run(const Exchange& exchange, CallEvents& events) override {
    deliver_messages(exchange, links_, events);
  }

 private:
  /// What a collective needs, from reserve() to the end of run().
  struct Reservation {
    const CollectivePlan* plan = nullptr;
    std::vector<Stream> second_streams{};  ///< Empty unless the plan takes turns.
    /// For a reduction that stages: a buffer for each move, on each of the streams that take turns at it.
    std::array<std::vector<DeviceBuffer<std::byte>>, 2> scratch{};

    [[nodiscard]] const Stream& stream(const CheckedCollective& collective, const Move& move,
                                       std::size_t turn) const {
      return turn == 0 ? collective.streams[move.worker] : second_streams[move.worker];
    }
  };

  void run_chunks(const CheckedCollective& collective, Reservation& reserved) const {
    const CollectivePlan& plan = *reserved.plan;
    for (std::size_t first = 0; first < plan.longest; first += plan.chunk) {
      for (std::size_t number = 0; number < plan.moves.size(); ++number) {
        if (first < plan.moves[number].count) run_chunk(collective, reserved, number, first);
      }
    }
  }

  /// The chunk of a move that begins at its element `start`.
  void run_chunk(const CheckedCollective& collective, Reservation& reserved, std::size_t move_number,
                 std::size_t start) const {
    const CollectivePlan& plan = *reserved.plan;
    const Move& move = plan.moves[move_number];
    const Range range{start, std::min(start + plan.chunk, move.count)};
    const std::size_t turn = start / plan.chunk % 2;
    const auto regions = [&](const std::vector<Move::Place>& places, const std::vector<Region>& operands) {
      std::vector<Region> found;
      found.reserve(places.size());
      for (const auto [rank, first] : places)
        found.push_back(elements_of(operands[rank], collective.type, first + range.begin, range.size()));
      return found;
    };
    const ChunkTask task{reserved.stream(collective, move, turn), regions(move.sources, collective.inputs),
                         regions(move.targets, collective.outputs)};
    if (!collective.shape.reduces()) return spread(task, collective.where);
    auto& scratch = reserved.scratch.at(turn);
    reduce_chunk(task, collective, move, links_,
                 scratch.empty() ? DeviceSpan<std::byte>() : scratch[move_number].span());
  }

  RankLinks links_;
  RecentValues<PlanKey, CollectivePlan> plans_;
  Reservation reserved_;
};

}  // namespace

std::unique_ptr<Engine> make_built_in_engine(const Members& members) {
  if (members.group.size() > max_built_in_ranks)
    reject("a communicator has at most ", max_built_in_ranks, " devices in a process, not ",
           members.group.size());
  return std::make_unique<BuiltInEngine>(members.group);
}

}  // namespace polygpu::detail
