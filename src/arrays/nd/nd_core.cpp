#include <polygpu/copy.hpp>
#include <polygpu/detail/nd_core.hpp>
#include <polygpu/share.hpp>

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "arrays/nd/box_kernel.hpp"
#include "arrays/nd/box_moves.hpp"
#include "arrays/nd/slabs.hpp"
#include "runtime/stream/stream_state.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

/// All that ranks must agree on, in words.
std::string describe_grid(const Grid& grid) {
  const GridShape& shape = grid.shape();
  std::string words = shape.describe_extents();
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    constexpr std::array boundaries{"fixed", "periodic", "clamped", "mirrored"};
    const std::size_t slot = shape.slot_of(axis);
    words += text::concat(" (", boundaries.at(static_cast<std::size_t>(shape.boundaries[slot])), ", halo ",
                          shape.halos[slot], ", ", grid.cuts(slot).size() - 1, " blocks)");
  }
  return words;
}

/// The moves that copy each point of one grid to its place in another.
std::vector<BoxMove> plan_redistribution(const Team& team, const Grid& from, const Grid& to) {
  std::vector<BoxMove> moves;
  for (std::size_t from_rank = 0; from_rank < team.ranks; ++from_rank) {
    const Box source = from.box_of(from_rank);
    const Range partners = team.is_local(from_rank) ? Range{0, team.ranks}
                                                    : Range{team.first_rank, team.first_rank + team.places()};
    for (std::size_t to_rank = partners.begin; to_rank < partners.end; ++to_rank) {
      const Box destination = to.box_of(to_rank);
      const Box common = source.intersection(destination);
      if (common.empty()) continue;
      moves.push_back({from_rank, to_rank, common.extents(),
                       from.placement().at(common.relative_to(source.begin).begin),
                       to.placement().at(common.relative_to(destination.begin).begin)});
    }
  }
  return moves;
}

void check_host_points(const char* operation, const NdCore& array, const Region& memory, std::size_t points) {
  if (memory.space == MemorySpace::device) reject(operation, ": the memory must be on the host");
  if (memory.bytes() != points * array.element_bytes)
    reject(operation, ": it needs ", points, " elements, but the host has ",
           memory.bytes() / array.element_bytes);
  array.team().refuse_capture(operation);
  // The host itself reads or writes the memory, which earlier copies may still be using.
  if (memory.space == MemorySpace::pinned) array.team().synchronize();
}

/// `dense` is the box whose points the host memory holds.
void copy_host_to_shard(const NdCore& array, std::size_t place, const Box& dense, const Region& memory) {
  write_shard(array, place, dense, true, [&](std::size_t first, std::span<std::byte> run) {
    std::memcpy(run.data(), memory.data + first * array.element_bytes, run.size());
  });
}

void copy_shard_to_host(const NdCore& array, std::size_t place, const Box& dense, const Region& memory) {
  read_shard(array, place, dense, [&](std::size_t first, std::span<std::byte> run) {
    std::memcpy(memory.data + first * array.element_bytes, run.data(), run.size());
  });
}

}  // namespace

Decomposition::Decomposition(std::shared_ptr<Team> its_team, Grid its_grid)
    : team(std::move(its_team)), grid(std::move(its_grid)) {
  auto partners = std::make_shared<Team::Partners>();
  std::set<std::size_t> nearby_ranks;
  for (std::size_t place = 0; place < team->places(); ++place) {
    boxes.push_back(grid.box_of(team->first_rank + place));
    const auto& ranks = surroundings.emplace_back(grid.surroundings_of(team->first_rank + place)).ranks;
    std::set<std::size_t> others(ranks.begin(), ranks.end());
    nearby_ranks.insert(others.begin(), others.end());
    std::erase_if(others, [&](std::size_t rank) { return !team->is_in_one_process() || rank == place; });
    partners->emplace_back(others.begin(), others.end());
  }
  neighbours = std::move(partners);
  for (const std::size_t rank : nearby_ranks) {
    for (const BoxMove& move : grid.halo_moves(rank)) {
      if (team->is_local(move.from_rank) || team->is_local(move.to_rank)) halo_moves.push_back(move);
    }
  }
}

std::shared_ptr<const Decomposition> decompose(std::shared_ptr<Team> team, const GridShape& shape) {
  std::optional<Grid> grid;
  team->succeed_together([&] { grid.emplace(shape, team->ranks); });
  const Grid& own = grid.value();  // NOLINT(bugprone-unchecked-optional-access)
  team->require_agreement("makes", "an array of " + describe_grid(own));
  return std::make_shared<Decomposition>(std::move(team), own);
}

std::shared_ptr<const Decomposition> decompose(std::shared_ptr<Team> team,
                                               const std::vector<std::size_t>& local_sizes) {
  team->succeed_together([&] {
    if (local_sizes.size() != team->places())
      reject("an array needs a size for each of ", team->places(), " devices, but was given ",
             local_sizes.size());
  });
  Grid grid(team->all_gather(local_sizes));
  return std::make_shared<Decomposition>(std::move(team), std::move(grid));
}

NdCore::NdCore(std::shared_ptr<const Decomposition> its_decomposition, std::size_t element_size,
               Contents contents)
    : decomposition(std::move(its_decomposition)), element_bytes(element_size) {
  for (const Stream& stream : team().streams) {
    const std::size_t elements = grid().storage_of(team().first_rank + memory_.size());
    if (elements > SIZE_MAX / element_bytes)
      reject("an array of ", grid().shape().describe_extents(), " elements of ", element_bytes,
             " bytes overflows the address space");
    memory_.emplace_back(StreamAt(stream, {}), elements * element_bytes);
    if (contents == Contents::zero) polygpu::fill({stream, {}}, memory_.back(), std::byte{});
  }
}

std::byte* NdCore::use(std::size_t place) const {
  // The memory is the stream's own, so only a graph has to be told.
  const Stream& stream = team().streams[place];
  if (state_of(stream).is_capturing()) memory_[place].used_on({stream, {}});
  return memory_at(place);
}

DeviceSpan<std::byte> NdCore::from_origin(std::size_t place) const {
  const DeviceSpan<std::byte> all = memory_[place];
  return all.empty() ? all : all.subspan(static_cast<std::size_t>(grid().placement().offset) * element_bytes);
}

DeviceBuffer<std::byte> NdCore::dense_copy(std::size_t place) const {
  const Stream& stream = team().streams[place];
  const Coordinates extents = box(place).extents();
  DeviceBuffer<std::byte> dense({stream, {}}, box(place).size() * element_bytes);
  const BoxCopy copy{use(place), grid().placement(), dense.data(), Placement::dense(extents), extents};
  if (!dense.empty()) launch_box_copies(stream, {&copy, 1}, element_bytes);
  return dense;
}

void NdCore::exchange_halos() const {
  const std::vector<BoxMove>& moves = decomposition->halo_moves;
  if (!team().is_direct()) return move_boxes_in_messages(moves, *this, *this, team().streams);
  const auto join = [&] { team().join(decomposition->neighbours); };
  join();
  join_in_any_case([&] { move_boxes_directly(moves, *this, *this); }, join);
}

void NdCore::copy_from(const NdCore& other) {
  team().require_same_queues("copy_from", other.team());
  const GridShape& shape = grid().shape();
  if (shape.extents != other.grid().shape().extents)
    reject("copy_from: the array is ", shape.describe_extents(), " but its source is ",
           other.grid().shape().describe_extents());
  if (&other == this) return;
  const std::vector<BoxMove> moves = plan_redistribution(team(), other.grid(), grid());
  if (grid().is_cut_like(other.grid()) && team().is_in_one_process())
    return move_boxes_directly(moves, other, *this);
  if (!team().is_direct()) return move_boxes_in_messages(moves, other, *this, team().streams);
  team().join_all();
  join_in_any_case([&] { move_boxes_directly(moves, other, *this); }, [&] { team().join_all(); });
}

void NdCore::scatter(const Region& whole) {
  check_host_points("scatter", *this, whole, grid().shape().size());
  for (std::size_t place = 0; place < team().places(); ++place)
    copy_host_to_shard(*this, place, grid().whole(), whole);
}

void NdCore::gather(const Region& whole) const {
  if (!team().is_in_one_process())
    throw Error(ErrorKind::unsupported,
                "gather: no process holds the whole array; use save(), or download() each shard");
  check_host_points("gather", *this, whole, grid().shape().size());
  for (std::size_t place = 0; place < team().places(); ++place)
    copy_shard_to_host(*this, place, grid().whole(), whole);
}

void NdCore::upload(std::size_t place, const Region& points) const {
  check_host_points("upload", *this, points, box(place).size());
  copy_host_to_shard(*this, place, box(place), points);
}

void NdCore::download(std::size_t place, const Region& points) const {
  check_host_points("download", *this, points, box(place).size());
  copy_shard_to_host(*this, place, box(place), points);
}

}  // namespace polygpu::detail
