// Copies with pageable memory block their caller, so each device gets two threads: one feeds it tiles and
// queues their products, and one drains finished tiles of C. Events order the work on the devices. The
// threads' counters only say that an event has been recorded, and so may be waited for.
#include "matmul/executor.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>
#include <polygpu/link.hpp>

#include <algorithm>
#include <deque>

#include "arrays/host_tiles.hpp"
#include "matmul/product_streams.hpp"
#include "runtime/trace/trace.hpp"
#include "runtime/transfer/host_copy.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support/task_group.hpp"

namespace polygpu::detail {
namespace {

// How many steps the host may run ahead of a device. It is fewer in a group: partitions share the GPU's
// hardware queues, where a wait that is queued early holds up the others' work, and the devices wait for each
// other's tiles of B anyway.
constexpr std::size_t steps_ahead_alone = 64;
constexpr std::size_t steps_ahead_in_group = 2;
/// Up to this size, A and B are packed on the host and uploaded in one copy.
constexpr std::size_t joint_upload_bytes = std::size_t{64} << 10;
constexpr std::chrono::milliseconds progress_interval{100};

/// What all threads of one product read, and none changes.
struct MatmulJob {
  const TilePlan& plan;
  const Product& product;
  const MatmulOptions& options;
};

/// Owns a device's memory and streams for the time of a product. The calling thread divides the memory before
/// any other thread starts. After that its members do not change, so it needs no lock.
class Workspace {
 public:
  Workspace(const Assignment& assignment, std::size_t slot_bytes)
      : streams(lease_streams(assignment.device)),
        memory_({streams->compute[0], {}}, slot_bytes),
        split_count_({streams->compute[0], {}}, assignment.method.tries_split() ? 1 : 0) {
    if (split_count_.empty()) return;
    fill({streams->compute[0], {}}, split_count_, 0);
    streams->compute[1].wait(streams->compute[0], {});
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    // After a failure, queued work may still use the host's matrices and this memory.
    if (std::uncaught_exceptions() > exceptions_at_start_) streams->synchronize_all_quietly();
  }

  /// The next so many bytes of the memory.
  Region take(std::size_t bytes) {
    const auto part = memory_.subspan(taken_, bytes);
    taken_ += bytes;
    return region_of(part);
  }

  unsigned* split_count() { return split_count_.data(); }

  /// How many products split precision has served. Call it when all of them have finished.
  std::size_t read_split_count() {
    std::array<unsigned, 1> count{};
    if (!split_count_.empty()) copy(streams->compute[0], split_count_, count);
    return count[0];
  }

  const StreamsLease streams;

 private:
  DeviceBuffer<std::byte> memory_;
  DeviceBuffer<unsigned> split_count_;
  std::size_t taken_ = 0;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

RawMatrix tile_in(const Region& memory, const RawMatrix& host, Range rows, Range columns) {
  return RawMatrix::over(memory, host.element_bytes, rows.size(), columns.size(), host.layout);
}

RawMatrix tile_of_b(const MatmulJob& job, const Step& step) {
  return job.product.b.block(step.depth.begin, step.columns.begin, step.depth.size(), step.columns.size());
}

/// Room on a device for one tile, and the events that order its writer and its readers.
struct TileSlot {
  TileSlot(Device device, const Region& its_memory)
      : memory(its_memory), filled(device), released{Event(device), Event(device)} {}

  void await_release(const Stream& stream) const {
    for (const Event& event : released) stream.wait(event);
  }

  Region memory;
  Event filled;  ///< The tile has arrived; for a tile of C, its last product has finished.
  /// The tile has been read: an event for each compute stream. A slot of C uses the first, for its download.
  std::array<Event, 2> released;
};

/// Owns one operand's slots on one device, which its tiles take in turn. It has no lock: see DeviceWorker.
class SlotRing {
 public:
  SlotRing(Device device, Workspace& workspace, TilePlan::Ring shape) {
    for (std::size_t slot = 0; slot < shape.slots; ++slot)
      slots_.emplace_back(device, workspace.take(shape.slot_bytes));
  }

  TileSlot& operator[](const Step::Tile& tile) { return slots_[tile.number % slots_.size()]; }
  /// How many earlier tiles must have left before this one's slot is free.
  [[nodiscard]] std::size_t predecessors(const Step::Tile& tile) const {
    return tile.number + 1 - std::min(tile.number + 1, slots_.size());
  }

 private:
  std::vector<TileSlot> slots_;
};

/// One device's part in a product. It owns the workspace and a ring of slots for each of A, B and C.
///
/// Two threads work on it. feed() uploads tiles, queues their products and writes the report; drain()
/// downloads C. The feed() threads of the other devices in its island copy tiles from its slots of B. It has
/// no lock of its own: a thread waits for a counter, which the TaskGroup's mutex guards, before it uses an
/// event that another records.
class DeviceWorker {
 public:
  DeviceWorker(const MatmulJob& job, std::size_t number, const Assignment& assignment)
      : job_(job),
        number_(number),
        assignment_(assignment),
        workspace_(assignment, job.plan.slot_bytes(number)),
        streams_(*workspace_.streams),
        a_(assignment.device, workspace_, job.plan.a_ring(number)),
        b_(assignment.device, workspace_, job.plan.b_ring()),
        c_(assignment.device, workspace_, job.plan.c_ring(number)),
        host_a_(job.product.a, assignment.rows),
        host_c_(job.product.c, assignment.rows) {}

  void feed(TaskGroup& tasks) {
    const std::size_t steps_in_flight = job_.plan.workers() > 1 ? steps_ahead_in_group : steps_ahead_alone;
    std::deque<Event> in_flight;  // the end of each step that may not have finished
    for (std::size_t index = 0; index < job_.plan.steps(); ++index) {
      const Step step = job_.plan.step(index);
      const Range rows = job_.plan.rows(number_, step.row_tile);
      const Stream& compute = streams_.compute.at(compute_stream_of(step));
      // Others are waiting for a tile that is ours to upload; one that is theirs gets time to arrive.
      const bool uploads_b = step.b.is_new && &uploader_of(step) == this;
      if (uploads_b) load_b(tasks, step);
      if (step.a.is_new && rows.size() != 0) load_a(step, rows);
      if (step.b.is_new && !uploads_b) load_b(tasks, step);
      if (step.c.is_new) acquire_c_slot(tasks, step, rows, compute);
      if (rows.size() != 0) multiply(step, rows, compute);
      if (step.completes_c) {
        c_[step.c].filled.record(compute);
        tasks.advance(c_tiles_queued_, step.c.number + 1);
      }
      in_flight.push_back(compute.record());
      const std::size_t may_stay = index + 1 == job_.plan.steps() ? 0 : steps_in_flight;
      while (!in_flight.empty() && (in_flight.size() > may_stay || in_flight.front().is_reached())) {
        in_flight.front().synchronize();
        in_flight.pop_front();
        tasks.advance(steps_done, index + 1 - in_flight.size());
      }
    }
    // A tile may have been loaded for the others' sake alone.
    streams_.upload.synchronize();
    streams_.from_peers.synchronize();
    assignment_.report.split_tile_products = workspace_.read_split_count();
  }

  void drain(TaskGroup& tasks) {
    HostTiles host(job_.product.c, assignment_.rows);
    for (std::size_t tile = 0; tile < job_.plan.c_tiles(); ++tile) {
      const Step step = job_.plan.last_step_of(tile);
      const Range rows = job_.plan.rows(number_, step.row_tile);
      TileSlot& slot = c_[step.c];
      tasks.await(c_tiles_queued_, tile + 1);
      slot.filled.synchronize();  // on the host, since a wait in a hardware queue would hold up other work
      if (rows.size() != 0)
        host.download(streams_.download, tile_in(slot.memory, job_.product.c, rows, step.columns), rows,
                      step.columns);
      slot.released[0].record(streams_.download);
      tasks.advance(c_tiles_drained_, tile + 1);
    }
    streams_.download.synchronize();
  }

  /// The workers with direct links to each other, this one among them. They take turns at uploading B's
  /// tiles.
  std::vector<DeviceWorker*> island;
  TaskGroup::Counter steps_done = 0;  ///< The calling thread reads it, to report progress.

 private:
  static std::size_t compute_stream_of(const Step& step) { return step.c.number % 2; }

  DeviceWorker& uploader_of(const Step& step) { return *island[step.b.number % island.size()]; }

  void load_a(const Step& step, Range rows) {
    TileSlot& slot = a_[step.a];
    const RawMatrix tile = tile_in(slot.memory, job_.product.a, rows, step.depth);
    slot.await_release(streams_.upload);
    host_a_.upload(streams_.upload, rows, step.depth, tile);
    slot.filled.record(streams_.upload);
    assignment_.report.uploaded_bytes += tile.region().bytes();
  }

  /// Brings the step's tile of B: from the host if it is our turn, and otherwise from the device whose turn
  /// it is.
  void load_b(TaskGroup& tasks, const Step& step) {
    DeviceWorker& uploader = uploader_of(step);
    const bool is_our_turn = &uploader == this;
    const Stream& stream = is_our_turn ? streams_.upload : streams_.from_peers;
    await_free_b_slot(tasks, step.b, stream);
    const RawMatrix tile = b_tile_on_device(step);
    if (is_our_turn) {
      copy(stream, tile_of_b(job_, step), tile);
      assignment_.report.uploaded_bytes += tile.region().bytes();
    } else {
      tasks.await(uploader.b_tiles_queued_, step.b.number + 1);
      stream.wait(uploader.b_[step.b].filled);
      copy(stream, uploader.b_tile_on_device(step), tile);
      assignment_.report.bytes_from_peers += tile.region().bytes();
    }
    b_[step.b].filled.record(stream);
    tasks.advance(b_tiles_queued_, step.b.number + 1);
  }

  RawMatrix b_tile_on_device(const Step& step) {
    return tile_in(b_[step.b].memory, job_.product.b, step.depth, step.columns);
  }

  /// Makes `stream` wait until nothing reads or writes the tile that had the slot before.
  void await_free_b_slot(TaskGroup& tasks, const Step::Tile& tile, const Stream& stream) {
    const std::size_t predecessors = b_.predecessors(tile);
    if (predecessors == 0) return;
    b_[tile].await_release(stream);
    stream.wait(b_[tile].filled);  // in case that no product has read it
    // If the slot's last tile was ours to upload, the others copy it from here.
    if (island[(predecessors - 1) % island.size()] != this) return;
    for (DeviceWorker* other : island) {
      tasks.await(other->b_tiles_queued_, predecessors);
      if (other != this) stream.wait(other->b_[tile].filled);
    }
  }

  /// Waits until the slot's last tile has been downloaded, and uploads C's old values if beta needs them.
  void acquire_c_slot(TaskGroup& tasks, const Step& step, Range rows, const Stream& compute) {
    TileSlot& slot = c_[step.c];
    tasks.await(c_tiles_drained_, c_.predecessors(step.c));
    if (job_.options.beta == 0 || rows.size() == 0) return slot.await_release(compute);
    const RawMatrix tile = tile_in(slot.memory, job_.product.c, rows, step.columns);
    slot.await_release(streams_.upload);
    host_c_.upload(streams_.upload, rows, step.columns, tile);
    compute.wait(streams_.upload);
    assignment_.report.uploaded_bytes += tile.region().bytes();
  }

  void multiply(const Step& step, Range rows, const Stream& compute) {
    const auto& [input, a, b, c] = job_.product;
    const Product tiles{input, tile_in(a_[step.a].memory, a, rows, step.depth),
                        tile_in(b_[step.b].memory, b, step.depth, step.columns),
                        tile_in(c_[step.c].memory, c, rows, step.columns)};
    for (const TileSlot* slot : {&a_[step.a], &b_[step.b]}) compute.wait(slot->filled);
    enqueue_product(compute, {tiles, job_.options.alpha, step.c.is_new ? job_.options.beta : 1},
                    assignment_.method, workspace_.split_count());
    for (TileSlot* slot : {&a_[step.a], &b_[step.b]})
      slot->released.at(compute_stream_of(step)).record(compute);
    ++assignment_.report.tile_products;
  }

  const MatmulJob& job_;
  std::size_t number_;
  const Assignment& assignment_;
  Workspace workspace_;
  const ProductStreams& streams_;
  SlotRing a_, b_, c_;
  HostTiles host_a_, host_c_;               ///< For feed(). drain() has its own.
  TaskGroup::Counter b_tiles_queued_ = 0;   ///< From feed() to the island's other feed() threads.
  TaskGroup::Counter c_tiles_queued_ = 0;   ///< From feed() to drain().
  TaskGroup::Counter c_tiles_drained_ = 0;  ///< From drain() to feed().
};

/// For the smallest products each call to the vendor counts, so A and B travel together. B's tile follows
/// A's.
void upload_operands(const Stream& stream, const Product& host, const Product& tiles) {
  const auto b_offset = static_cast<std::size_t>(tiles.b.data - tiles.a.data);
  Region both = tiles.a.region();
  both.rows = 1;
  both.row_bytes = b_offset + tiles.b.region().bytes();
  both.pitch = both.row_bytes;
  if (both.bytes() > joint_upload_bytes) {
    copy(stream, host.a, tiles.a);
    return copy(stream, host.b, tiles.b);
  }
  std::vector<std::byte> packed(both.bytes());
  const auto pack = [&](const Region& from, std::size_t offset) {
    copy_on_host(Transfer{from, packed_like(from, packed.data() + offset)}.flattened());
  };
  pack(host.a.region(), 0);
  pack(host.b.region(), b_offset);
  const Call call("matmul", {stream, {}});
  const trace::Work traced(state_of(stream),
                           [&] { return trace::copy_label(region_of(packed), both, "direct"); });
  enqueue_transfer(call, {region_of(packed), both}, state_of(stream));
}

/// With one step on one device there is nothing to overlap, and threads and events would cost more than the
/// product.
void execute_at_once(const MatmulJob& job, const Assignment& assignment) {
  const auto& [input, a, b, c] = job.product;
  const Step step = job.plan.step(0);
  const Range rows = job.plan.rows(0, 0);
  Workspace workspace(assignment, job.plan.slot_bytes(0));
  const Product tiles{input, tile_in(workspace.take(job.plan.a_ring(0).slot_bytes), a, rows, step.depth),
                      tile_in(workspace.take(job.plan.b_ring().slot_bytes), b, step.depth, step.columns),
                      tile_in(workspace.take(job.plan.c_ring(0).slot_bytes), c, rows, step.columns)};
  const Stream& stream = workspace.streams->compute[0];
  const bool reads_c = job.options.beta != 0;
  // The one worker has every row, so their order within its share does not matter.
  upload_operands(stream, job.product, tiles);
  if (reads_c) copy(stream, c, tiles.c);
  enqueue_product(stream, {tiles, job.options.alpha, job.options.beta}, assignment.method,
                  workspace.split_count());
  copy(stream, tiles.c, c);
  if (c.space == MemorySpace::pinned) stream.synchronize();

  assignment.report.uploaded_bytes =
      a.region().bytes() + b.region().bytes() + (reads_c ? c.region().bytes() : 0);
  assignment.report.tile_products = 1;
  assignment.report.split_tile_products = workspace.read_split_count();
}

}  // namespace

void execute(const TilePlan& plan, const std::vector<Assignment>& assignments, const Product& product,
             const MatmulOptions& options) {
  const MatmulJob job{plan, product, options};
  if (plan.steps() == 1 && assignments.size() == 1) return execute_at_once(job, assignments[0]);

  const auto islands = find_islands(assignments.size(), [&](std::size_t from, std::size_t to) {
    return probe_link(assignments[from].device, assignments[to].device).route == Route::direct;
  });
  std::deque<DeviceWorker> workers;
  for (const Assignment& assignment : assignments) workers.emplace_back(job, workers.size(), assignment);
  for (const auto& island : islands) {
    for (const std::size_t member : island) {
      for (const std::size_t other : island) workers[member].island.push_back(&workers[other]);
    }
  }

  TaskGroup tasks;
  for (DeviceWorker& worker : workers) {
    tasks.start([&] { worker.feed(tasks); });
    tasks.start([&] { worker.drain(tasks); });
  }
  while (!tasks.finish_within(progress_interval)) {
    std::size_t done = 0;
    for (const DeviceWorker& worker : workers) done += tasks.read(worker.steps_done);
    if (options.progress)
      options.progress(static_cast<double>(done) / static_cast<double>(workers.size() * plan.steps()));
  }
}

}  // namespace polygpu::detail
