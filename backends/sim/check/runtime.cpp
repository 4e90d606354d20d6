#include "sim/check/runtime.hpp"

#include <polygpu/sim/launch.hpp>
#include <polygpu/sim/variables.hpp>

#include <cstring>

#include "sim/machine/machine.hpp"

namespace polygpu::sim::check {

/// Its streams' operations hold it, and add what they know when they finish.
struct PendingFree {
  PendingFree(Region& freed, std::shared_ptr<void> its_owner) : region(freed), owner(std::move(its_owner)) {}
  PendingFree(const PendingFree&) = delete;
  PendingFree& operator=(const PendingFree&) = delete;
  ~PendingFree() {
    const std::shared_ptr<Shadow> shadow = find_region(region.start).shadow;
    free_region(region);
    Viewpoint viewpoint(known);
    const Shadow::Verdict verdict =
        shadow ? shadow->find_unordered(make_record(0, 0, {}, Touch::write), viewpoint) : Shadow::Verdict{};
    // Nobody can wait for a device that is lost, and nobody needs to.
    if (verdict.has_rival() && !is_on_lost_device(verdict.rival))
      report_use_after_free({verdict.rival, region.start + verdict.rival_offset, 0, &region});
  }

  static bool is_on_lost_device(Record record) {
    const Event& event = history().event_of(record);
    return event.kind != Event::Kind::host &&
           Machine::instance().devices[static_cast<std::size_t>(event.device)].lost != polygpuSimSuccess;
  }

  Region& region;
  std::shared_ptr<void> owner;
  Knowledge known = Actor::current().share();
};

namespace {

thread_local BlockWatch* current_watch = nullptr;

Event description_of(const Stream& stream, const Operation& operation) {
  const Work& work = operation.work;
  const auto kind = work.kind == Work::Kind::compute    ? Event::Kind::compute
                    : work.kind == Work::Kind::callback ? Event::Kind::callback
                                                        : Event::Kind::transfer;
  return {kind, work.name, stream.device.ordinal, stream.number, work.queued_at, operation.issue};
}

Timeline& timeline_of(Stream& stream) {
  if (!stream.timeline) stream.timeline = std::make_shared<Timeline>();
  return *stream.timeline;
}

}  // namespace

void stamp(Operation& operation, const Device& device, bool is_observed) {
  operation.knowledge = std::make_shared<Knowledge>(is_observed ? Actor::current().share() : Knowledge{});
  operation.issue = next_issue();
  for (const int peer : device.context.peers) operation.peers |= std::uint64_t{1} << peer;
  if (is_observed) return;
  for (Marker& earlier : operation.after) earlier.knowledge = nullptr;
}

void learn(const Marker& marker) {
  if (marker.knowledge) Actor::current().learn(*marker.knowledge);
}

bool knows(const Marker& marker) {
  return marker.is_reached() && (!marker.knowledge || Actor::current().knowledge().covers(*marker.knowledge));
}

void retire(Stream& stream) {
  if (!stream.knowledge_at_tail) return;
  const auto extend = [&](Marker& marker) {
    auto joined = std::make_shared<Knowledge>(*stream.knowledge_at_tail);
    if (marker.knowledge) joined->join(*marker.knowledge);
    marker.knowledge = std::move(joined);
  };
  extend(stream.device.after_destroyed_streams);
  if (stream.blocking) extend(stream.device.after_destroyed_blocking_streams);
  stream.timeline = nullptr;
}

Running::Running(Stream& stream, Operation& operation)
    : timeline_(timeline_of(stream)),
      operation_(operation),
      actor_(timeline_, description_of(stream, operation), operation.peers) {
  actor_.learn(*operation.knowledge);
  for (const Marker& earlier : operation.after) {
    if (earlier.knowledge) actor_.learn(*earlier.knowledge);
  }
  Actor::set_current(&actor_);
}

Running::~Running() {
  *operation_.knowledge = actor_.share();
  for (const auto& pending : operation_.frees) pending->known.join(timeline_.knowledge);
  Actor::set_current(nullptr);
}

void touch(const void* memory, std::size_t bytes, Touch how) {
  Actor::current().access(reinterpret_cast<std::uintptr_t>(memory), bytes, how);
}

bool report_if_stray(const Stream& stream, const char* name, const void* memory, std::size_t bytes,
                     Touch how) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const Region* region = find_region(address).region;
  if (region == nullptr) return false;
  const std::uint32_t event = history().events.add(
      {Event::Kind::transfer, name, stream.device.ordinal, stream.number, current_trace()});
  const Incident incident{make_record(history().segments.add({event, 0}), 0, {}, how), address, bytes,
                          region};
  region->state >= Region::State::dropped ? report_use_after_free(incident) : report_out_of_bounds(incident);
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
    } else if (stream->knowledge_at_tail) {
      pending->known.join(*stream->knowledge_at_tail);
    }
  }
}

KernelRun::KernelRun(const Grid& grid)
    : grid_(grid), operation_(Actor::current()), event_(operation_.event()) {
  history().events[event_].grid = grid.blocks;
  history().events[event_].block = grid.threads;
}

KernelRun::~KernelRun() { operation_.learn(learned_); }

BlockWatch::BlockWatch(KernelRun& kernel)
    : kernel_(kernel),
      outer_(kernel.operation_),
      actor_(kernel.operation_, static_cast<unsigned>(kernel.grid_.device->config.warp_size),
             {reinterpret_cast<std::uintptr_t>(kernel.grid_.kernel.get()), kernel.grid_.kernel->bytes()}) {
  Actor::set_current(&actor_);
  current_watch = this;
}

BlockWatch::~BlockWatch() {
  actor_.settle();
  Actor::set_current(&outer_);
  const std::scoped_lock lock(kernel_.mutex_);
  kernel_.learned_.join(actor_.block()->learned);
}

BlockWatch& BlockWatch::current() noexcept { return *current_watch; }

void BlockWatch::begin_block(std::uint64_t number) {
  actor_.settle();
  actor_.block()->begin_block(static_cast<std::uint32_t>(number));
  first_waiter_.reset();
  grid_barriers_ = 0;
}

void BlockWatch::arrive_at_barrier(SourceLocation where) {
  if (!first_waiter_) first_waiter_.emplace(actor_.record(Touch::read), where);
  const auto& [first, its_barrier] = *first_waiter_;
  if (its_barrier.line == where.line &&
      (its_barrier.file == where.file || std::strcmp(its_barrier.file, where.file) == 0))
    return;
  report_barriers(first, its_barrier, actor_.record(Touch::read).thread, where);
}

void BlockWatch::pass_barrier() {
  actor_.settle();
  actor_.block()->pass_barrier();
  first_waiter_.reset();
}

// A quick block may be at the next meeting before a slow one has left this one, so they take turns at two
// places.
const void* BlockWatch::grid_meeting() const {
  return reinterpret_cast<const std::byte*>(&history().events[kernel_.event_]) + grid_barriers_ % 2;
}

void BlockWatch::arrive_at_grid_barrier() {
  pass_barrier();
  actor_.release(grid_meeting());
}

void BlockWatch::pass_grid_barrier() {
  actor_.acquire(grid_meeting());
  ++grid_barriers_;
}

void BlockWatch::meet(unsigned warp, std::uint64_t lanes, bool is_whole_warp) {
  actor_.settle();
  actor_.block()->meet(warp, lanes, is_whole_warp);
}

Region& add_shared_region(std::size_t bytes) {
  struct Owned : std::vector<Region*> {
    ~Owned() {
      const backend::Unobserved unobserved;
      for (Region* region : *this) free_region(*region);
    }
  };
  thread_local Owned owned;
  return *owned.emplace_back(
      &add_region(Region::Space::shared, served_device != nullptr ? served_device->ordinal : 0, bytes));
}

}  // namespace polygpu::sim::check

namespace polygpu::sim {

void name_running_kernel(const char* name) {
  const backend::Unobserved unobserved;
  check::history().events[check::Actor::current().event()].name = name;
}

void* shared_variable(std::size_t bytes) {
  const backend::Unobserved unobserved;
  void* memory = check::add_shared_region(bytes).data();
  return std::memset(memory, poison, bytes);
}

}  // namespace polygpu::sim
