#include "sim/check/runtime.hpp"

#include <polygpu/sim/launch.hpp>
#include <polygpu/sim/variables.hpp>

#include <cstring>

#include "sim/machine/machine.hpp"

namespace polygpu::sim::check {

/// A free that waits for queued work. The last operation of each stream holds it, and adds its clock when it
/// ends. The destructor frees the region, and reports an access that does not happen before that clock.
/// Machine::mutex guards it.
struct PendingFree {
  PendingFree(Region& freed, std::shared_ptr<void> its_owner) : region(freed), owner(std::move(its_owner)) {}
  PendingFree(const PendingFree&) = delete;
  PendingFree& operator=(const PendingFree&) = delete;
  ~PendingFree() {
    const std::shared_ptr<Shadow> shadow = find_region(region.start).shadow;
    free_region(region);
    if (!shadow) return;
    HappensBefore order(clock_of_free);
    if (const auto late = shadow->find_unordered(make_record(0, 0, {}, AccessKind::write), order))
      report_use_after_free({late.record, region.start + late.offset, 0, &region});
  }

  Region& region;
  std::shared_ptr<void> owner;
  VectorClock clock_of_free = Actor::current().release_clock();
};

namespace {

thread_local BlockChecker* current_block_checker = nullptr;

/// The shared memory of the blocks that a host thread runs. It is freed when the thread ends.
struct SharedRegions : std::vector<Region*> {
  ~SharedRegions() {
    const backend::Unobserved unobserved;
    for (Region* region : *this) free_region(*region);
  }

  /// Nothing that one block has written is left for the next.
  void refresh(int fill) const {
    for (const Region* region : *this) {
      if (region->shadow->is_partly_written()) std::memset(region->data(), fill, region->bytes);
      region->shadow->begin_block();
    }
  }
};
thread_local SharedRegions shared_regions;

Epoch::Kind epoch_kind_of(const Work& work) {
  if (work.kind == Work::Kind::compute) return Epoch::Kind::compute;
  if (work.kind == Work::Kind::callback) return Epoch::Kind::callback;
  return Epoch::Kind::transfer;
}

Epoch description_of(const Stream& stream, const Operation& operation) {
  const Work& work = operation.work;
  return {epoch_kind_of(work), work.name,      stream.device.ordinal,
          stream.number,       work.queued_at, operation.issue_order};
}

Timeline& timeline_of(Stream& stream) {
  if (!stream.timeline) stream.timeline = std::make_shared<Timeline>();
  return *stream.timeline;
}

}  // namespace

void attach_host_clock(Operation& operation, const Device& device, bool is_observed) {
  operation.clock =
      std::make_shared<VectorClock>(is_observed ? Actor::current().release_clock() : VectorClock{});
  operation.issue_order = next_issue_order();
  for (const int peer : device.context.peers) operation.peers |= std::uint64_t{1} << peer;
  if (is_observed) return;
  for (Marker& earlier : operation.after) earlier.clock = nullptr;
}

void join_host_clock(const Marker& marker) {
  if (marker.clock) Actor::current().join(*marker.clock);
}

bool happens_before_caller(const Marker& marker) {
  return marker.is_reached() && (!marker.clock || Actor::current().clock().covers(*marker.clock));
}

void retire(Stream& stream) {
  if (!stream.clock_at_tail) return;
  const auto extend = [&](Marker& marker) {
    auto joined = std::make_shared<VectorClock>(*stream.clock_at_tail);
    if (marker.clock) joined->join(*marker.clock);
    marker.clock = std::move(joined);
  };
  extend(stream.device.after_destroyed_streams);
  if (stream.blocking) extend(stream.device.after_destroyed_blocking_streams);
  stream.timeline = nullptr;
}

OperationScope::OperationScope(Stream& stream, Operation& operation)
    : timeline_(timeline_of(stream)),
      operation_(operation),
      actor_(timeline_, description_of(stream, operation), operation.peers) {
  actor_.join(*operation.clock);
  for (const Marker& earlier : operation.after) {
    if (earlier.clock) actor_.join(*earlier.clock);
  }
  Actor::set_current(&actor_);
}

OperationScope::~OperationScope() {
  *operation_.clock = actor_.release_clock();
  for (const auto& pending : operation_.frees) pending->clock_of_free.join(timeline_.clock);
  Actor::set_current(nullptr);
}

void note_access(const void* memory, std::size_t bytes, AccessKind how) {
  Actor::current().access(reinterpret_cast<std::uintptr_t>(memory), bytes, how);
}

void note_copy(const void* to, const void* from, std::size_t bytes) {
  Actor::current().copy(reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from), bytes);
}

bool report_if_stray(const Stream& stream, const char* name, const void* memory, std::size_t bytes,
                     AccessKind how) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const Region* region = find_region(address).region;
  if (region == nullptr) return false;
  const std::uint32_t epoch = history().epochs.add(
      {Epoch::Kind::transfer, name, stream.device.ordinal, stream.number, current_trace()});
  const MemoryAccess access{make_record(history().segments.add({epoch}), 0, {}, how), address, bytes, region};
  // A graph's memory counts as freed between launches, when nodes may still be given its address.
  const bool is_inside = address >= region->start && address - region->start + bytes <= region->bytes;
  if (is_inside && region->state >= Region::State::dropped) {
    report_use_after_free(access);
  } else {
    report_out_of_bounds(access);
  }
  return true;
}

void free_after(Region& region, std::span<Stream* const> streams, std::shared_ptr<void> owner) {
  auto live = Region::State::live;
  region.freed_at = current_trace();
  if (!region.state.compare_exchange_strong(live, Region::State::dropped)) return;
  const auto pending = std::make_shared<PendingFree>(region, std::move(owner));
  for (Stream* stream : streams) {
    if (!stream->queue.empty()) {
      stream->queue.back().frees.push_back(pending);
    } else if (stream->clock_at_tail) {
      pending->clock_of_free.join(*stream->clock_at_tail);
    }
  }
}

KernelChecker::KernelChecker(const Grid& grid)
    : grid_(grid), operation_(Actor::current()), epoch_(operation_.epoch()) {
  history().epochs[epoch_].grid = grid.blocks;
  history().epochs[epoch_].block = grid.threads;
}

KernelChecker::~KernelChecker() {
  operation_.join(acquired_clock_);
  history().seal(history().epochs[epoch_].first_segment);
  judge_guesses(Readers::ended_kernels);
}

BlockChecker::BlockChecker(KernelChecker& kernel)
    : kernel_(kernel),
      outer_(kernel.operation_),
      actor_(kernel.operation_, static_cast<unsigned>(kernel.grid_.device->config.warp_size),
             {reinterpret_cast<std::uintptr_t>(kernel.grid_.kernel.get()), kernel.grid_.kernel->bytes()}) {
  Actor::set_current(&actor_);
  current_block_checker = this;
}

BlockChecker::~BlockChecker() {
  actor_.finish_deferred();
  actor_.block()->end_block();
  Actor::set_current(&outer_);
  const std::scoped_lock lock(kernel_.mutex_);
  kernel_.acquired_clock_.join(actor_.block()->acquired_by_ended_blocks());
}

BlockChecker& BlockChecker::current() noexcept { return *current_block_checker; }

void BlockChecker::begin_block(std::uint64_t number) {
  actor_.begin_block(static_cast<std::uint32_t>(number));
  shared_regions.refresh(kernel_.grid_.device->config.fill);
  first_waiter_.reset();
  grid_barriers_ = 0;
}

void BlockChecker::end_thread() {
  actor_.finish_deferred();
  actor_.block()->end_thread(running_thread());
}

void BlockChecker::arrive_at_barrier(SourceLocation where) {
  actor_.finish_deferred();
  actor_.block()->arrive_at_barrier(running_thread());
  if (!first_waiter_) first_waiter_.emplace(actor_.record(AccessKind::read), where);
  const auto& [first, its_barrier] = *first_waiter_;
  if (its_barrier.line == where.line &&
      (its_barrier.file == where.file || std::strcmp(its_barrier.file, where.file) == 0))
    return;
  report_barriers(first, its_barrier, actor_.record(AccessKind::read).thread, where);
}

void BlockChecker::pass_barrier() {
  actor_.pass_barrier();
  first_waiter_.reset();
}

void BlockChecker::arrive_at_grid_barrier() {
  pass_barrier();
  const Knowledge brought = actor_.block()->share_with_grid();
  const std::scoped_lock lock(kernel_.mutex_);
  kernel_.at_grid_barrier_.at(grid_barriers_ % 2).join(brought);
}

void BlockChecker::pass_grid_barrier() {
  std::unique_lock lock(kernel_.mutex_);
  const Knowledge pooled = kernel_.at_grid_barrier_.at(grid_barriers_ % 2);
  lock.unlock();
  actor_.block()->learn_from_grid(pooled);
  ++grid_barriers_;
}

void BlockChecker::sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp) {
  actor_.sync_lanes(warp, lanes, is_whole_warp);
}

void zero_shared_regions() {
  const backend::Unobserved unobserved;
  for (const Region* region : shared_regions) std::memset(region->data(), 0, region->bytes);
}

Region& add_shared_region(std::size_t bytes) {
  const int device = worker_device != nullptr ? worker_device->ordinal : 0;
  Region& region = add_region(Region::Space::shared, device, bytes);
  shared_regions.push_back(&region);
  return region;
}

}  // namespace polygpu::sim::check

namespace polygpu::sim {

void name_running_kernel(const char* name) {
  const backend::Unobserved unobserved;
  check::history().epochs[check::Actor::current().epoch()].name = running_kernel = name;
}

void note_thread_end() {
  const backend::Unobserved unobserved;
  check::BlockChecker::current().end_thread();
}

void* shared_variable(std::size_t bytes) {
  const backend::Unobserved unobserved;
  void* memory = check::add_shared_region(bytes).data();
  return std::memset(memory, worker_device != nullptr ? worker_device->config.fill : poison, bytes);
}

}  // namespace polygpu::sim
