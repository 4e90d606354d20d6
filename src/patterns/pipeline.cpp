// The caller's thread reads chunks and queues all their work. A second thread waits for the results in order.
// A slot is free again only when its chunk has left the sink, so no stream ever waits for a slot.
#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>
#include <polygpu/memory_pool.hpp>
#include <polygpu/pipeline.hpp>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

// The bounds of a chunk whose size is not given. Shorter ones would cost more in calls than in bytes.
constexpr std::size_t default_chunk_bytes = std::size_t{16} << 20;
constexpr std::size_t least_chunk_bytes = std::size_t{256} << 10;
/// The same, after stages that make a chunk grow.
constexpr std::size_t most_grown_chunk_bytes = 4 * default_chunk_bytes;
/// Where the input's length is known: so many that filling and draining the pipeline count for little.
constexpr std::size_t wanted_chunks_per_device = 32;
/// Far beyond any memory, and far enough below SIZE_MAX that sums over the slots cannot overflow.
constexpr std::size_t largest_chunk_bytes = SIZE_MAX / 1024;

/// By default a chunk for each stage, one being uploaded and one being downloaded.
std::size_t slots_of(const PipelinePlan& plan) { return plan.options.slots.value_or(plan.stages.size() + 2); }

/// The bytes of a chunk of that many elements, as it enters the first stage and as it leaves each.
std::vector<std::size_t> bytes_along(const PipelinePlan& plan, std::size_t size) {
  std::vector<std::size_t> bytes;
  const auto add = [&](std::size_t element_bytes) {
    if (size > largest_chunk_bytes / element_bytes)
      reject("pipeline: a chunk of ", size, " elements overflows the address space");
    bytes.push_back(size * element_bytes);
  };
  add(plan.input_element_bytes);
  for (const PipelineStage& stage : plan.stages) {
    size = stage.output_size(size);
    add(stage.output_element_bytes);
  }
  return bytes;
}

std::size_t choose_chunk_size(const PipelinePlan& plan, std::size_t most_bytes) {
  const auto& [given, granule, slots] = plan.options;
  if (plan.stages.empty()) reject("pipeline: it has no stage; add one with then()");
  if (given == 0 || granule == 0 || slots == 0)
    reject("pipeline: the chunk size, the granule and the slots must be at least 1");
  if (given) return *given;
  std::size_t free = SIZE_MAX;
  for (const PipelineStage& stage : plan.stages) {
    for (const Device device : stage.group) free = std::min(free, state_of(device).memory.available_bytes());
  }
  // Half of the memory is left for what the stages allocate. A slot has two buffers.
  const std::size_t budget = free / 2 / (2 * slots_of(plan) * plan.stages.size());
  std::size_t granules = std::max<std::size_t>(1, most_bytes / plan.input_element_bytes / granule);
  while (granules > 1 &&
         std::ranges::max(bytes_along(plan, granules * granule)) > std::min(budget, most_grown_chunk_bytes))
    granules /= 2;
  return granules * granule;
}

/// Owns the streams and the buffers of one device of one stage. The run's lock guards `held`; the feeding
/// thread alone changes the rest.
struct StageDevice {
  struct Slot {
    DeviceBuffer<std::byte> input, output;
  };

  Stream in, compute, out;
  std::vector<Slot> slots{};  ///< Taken in turn, since chunks leave in order.
  std::size_t taken = 0;      ///< Chunks so far.
  std::size_t held = 0;       ///< Those of them that have not left the sink.
};

/// A chunk whose work has been queued, on its way from the feeding thread to the draining one.
struct InFlight {
  Chunk chunk;
  std::vector<StageDevice*> route;
  Region result, destination;
  Event done;
};

/// One call of Pipeline::run(), which owns the stages' streams and buffers. The caller's thread feeds it and
/// a thread of its own drains it. mutex_ guards the members after it and each StageDevice::held; it is let go
/// before anything is queued or awaited, and before the user's functions are called.
class PipelineRun {
 public:
  struct Ends {
    /// The next chunk's bytes; none at the end. `turn` is below the capacity, and no chunk in flight has the
    /// same.
    std::function<Region(std::size_t turn)> read;
    std::function<Region(std::size_t turn, std::size_t bytes)> room_for_result;
    std::function<void(const Region&, const Chunk&)> deliver;
  };

  PipelineRun(const PipelinePlan& plan, std::size_t chunk_size)
      : plan_(plan), most_bytes_(bytes_along(plan, chunk_size)) {
    report_.chunk_size = chunk_size;
    for (const PipelineStage& stage : plan.stages) {
      auto& row = stage_devices_.emplace_back();
      for (const Device device : stage.group)
        row.push_back({Stream(device, Priority::high), Stream(device), Stream(device, Priority::high)});
    }
  }

  [[nodiscard]] std::size_t capacity() const {
    return slots_of(plan_) *
           std::ranges::min_element(stage_devices_, {}, &std::vector<StageDevice>::size)->size();
  }
  [[nodiscard]] const Stream& any_stream() const { return stage_devices_[0][0].in; }
  [[nodiscard]] std::size_t input_bytes() const { return most_bytes_.front(); }
  [[nodiscard]] std::size_t output_bytes() const { return most_bytes_.back(); }

  PipelineReport run(const Ends& ends) {
    std::exception_ptr failure;
    std::thread drainer([&] { drain(ends); });
    try {
      feed(ends);
    } catch (...) {
      failure = std::current_exception();
    }
    change([&] { is_fed_ = true; });
    drainer.join();
    if (failure || sink_failure_) {
      settle();
      std::rethrow_exception(sink_failure_ ? sink_failure_ : failure);
    }
    for (const auto& row : stage_devices_) {
      auto& counts = report_.chunks_per_device.emplace_back();
      for (const StageDevice& stage_device : row) counts.push_back(stage_device.taken);
    }
    return report_;
  }

 private:
  template <class Change>
  void change(Change apply) {
    const std::scoped_lock lock(mutex_);
    apply();
    changed_.notify_all();
  }

  void feed(const Ends& ends) {
    const std::size_t limit = capacity();
    for (std::size_t offset = 0;; ++report_.chunks) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return in_flight_.size() < limit || sink_failure_; });
      if (sink_failure_) return;
      lock.unlock();
      const Region input = ends.read(report_.chunks % limit);
      if (input.bytes() == 0) return;
      const Chunk chunk{report_.chunks,
                        std::exchange(offset, offset + input.bytes() / plan_.input_element_bytes),
                        std::chrono::steady_clock::now()};
      InFlight sent = send(
          chunk, input, [&](std::size_t bytes) { return ends.room_for_result(chunk.number % limit, bytes); });
      change([&] { in_flight_.push_back(std::move(sent)); });
    }
  }

  StageDevice& choose(std::vector<StageDevice>& row) {
    const std::scoped_lock lock(mutex_);
    StageDevice& stage_device = *std::ranges::min_element(
        row, {}, [](const StageDevice& one) { return std::pair(one.held, one.taken); });
    ++stage_device.held;
    return stage_device;
  }

  InFlight send(const Chunk& chunk, Region data, const std::function<Region(std::size_t)>& room_for_result) {
    const std::vector<std::size_t> bytes = bytes_along(plan_, data.bytes() / plan_.input_element_bytes);
    std::vector<StageDevice*> route;
    for (std::size_t stage = 0; stage < stage_devices_.size(); ++stage) {
      if (bytes[stage + 1] > most_bytes_[stage + 1])
        reject("pipeline: stage ", stage, " gives more for a short chunk than for a full one");
      StageDevice& stage_device = choose(stage_devices_[stage]);
      if (stage_device.slots.size() < slots_of(plan_))
        stage_device.slots.push_back({{{stage_device.compute, {}}, most_bytes_[stage]},
                                      {{stage_device.compute, {}}, most_bytes_[stage + 1]}});
      StageDevice::Slot& slot = stage_device.slots[stage_device.taken++ % slots_of(plan_)];
      const auto input = slot.input.subspan(0, bytes[stage]);
      const auto output = slot.output.subspan(0, bytes[stage + 1]);
      if (!route.empty()) stage_device.in.wait(route.back()->compute, {});
      copy({stage_device.in, {}}, data, region_of(input));
      stage_device.compute.wait(stage_device.in, {});
      plan_.stages[stage].enqueue(stage_device.compute, input, output, chunk);
      data = region_of(output);
      route.push_back(&stage_device);
    }
    // A download to pageable memory would block, so it is left to the other thread.
    const StageDevice& last = *route.back();
    const Region destination = room_for_result(data.bytes());
    if (destination.space == MemorySpace::host)
      return {chunk, route, data, destination, last.compute.record({})};
    last.out.wait(last.compute, {});
    copy({last.out, {}}, data, destination);
    return {chunk, route, data, destination, last.out.record({})};
  }

  void drain(const Ends& ends) {
    try {
      while (true) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !in_flight_.empty() || is_fed_; });
        if (in_flight_.empty()) return;
        const InFlight& next = in_flight_.front();
        lock.unlock();
        next.done.synchronize(SourceLocation{});
        if (next.destination.space == MemorySpace::host)
          copy({next.route.back()->out, {}}, next.result, next.destination);
        ends.deliver(next.destination, next.chunk);
        change([&] {
          for (StageDevice* stage_device : next.route) --stage_device->held;
          in_flight_.pop_front();
        });
      }
    } catch (...) {
      change([&] { sink_failure_ = std::current_exception(); });
    }
  }

  /// Nothing may go on touching the caller's memory after a failure.
  void settle() const {
    for (const auto& row : stage_devices_) {
      for (const StageDevice& stage_device : row) {
        for (const Stream* stream : {&stage_device.in, &stage_device.compute, &stage_device.out})
          synchronize_quietly(*stream);
      }
    }
  }

  const PipelinePlan& plan_;
  std::vector<std::size_t> most_bytes_;
  std::vector<std::vector<StageDevice>> stage_devices_;
  PipelineReport report_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<InFlight> in_flight_;
  bool is_fed_ = false;
  std::exception_ptr sink_failure_;
};

Region part_of(Region whole, std::size_t offset, std::size_t bytes) {
  whole.data += offset;
  whole.row_bytes = whole.pitch = bytes;
  return whole;
}

}  // namespace

PipelineReport run_pipeline(const PipelinePlan& plan,
                            const std::function<std::size_t(PinnedSpan<std::byte>)>& source,
                            const std::function<void(PinnedSpan<std::byte>, const Chunk&)>& sink) {
  PipelineRun run(plan, choose_chunk_size(plan, default_chunk_bytes));
  std::deque<PinnedBuffer<std::byte>> inputs, outputs;
  const auto slot = [&](auto& slots, std::size_t turn, std::size_t bytes) {
    if (turn == slots.size()) slots.emplace_back(StreamAt(run.any_stream(), {}), bytes);
    return slots[turn].span();
  };
  const auto read = [&](std::size_t turn) {
    const PinnedSpan<std::byte> room = slot(inputs, turn, run.input_bytes());
    const std::size_t size = source(room);
    if (size > room.size() / plan.input_element_bytes)
      reject("pipeline: the source says that it gave ", size, " elements, which is more than a chunk");
    return part_of(region_of(room), 0, size * plan.input_element_bytes);
  };
  const auto room_for_result = [&](std::size_t turn, std::size_t bytes) {
    const PinnedSpan<std::byte> room = slot(outputs, turn, run.output_bytes());
    return part_of(region_of(room), 0, bytes);
  };
  return run.run({read, room_for_result, [&](const Region& result, const Chunk& chunk) {
                    sink(Access::make<PinnedSpan<std::byte>>(result.data, result.bytes(), result.origin),
                         chunk);
                  }});
}

PipelineReport run_pipeline(const PipelinePlan& plan, const Region& input, const Region& output) {
  if (input.space == MemorySpace::device || output.space == MemorySpace::device)
    reject("pipeline: the input and the output must be on the host");
  const std::size_t devices = plan.stages.empty() ? 1 : plan.stages[0].group.size();
  const std::size_t wanted = input.bytes() / wanted_chunks_per_device / devices;
  PipelineRun run(plan, choose_chunk_size(plan, std::clamp(wanted, least_chunk_bytes, default_chunk_bytes)));
  const std::size_t rest = input.bytes() % run.input_bytes() / plan.input_element_bytes;
  const std::size_t needed = input.bytes() / run.input_bytes() * run.output_bytes() +
                             (rest != 0 ? bytes_along(plan, rest).back() : 0);
  if (needed != output.bytes())
    reject("pipeline: the stages give ", needed, " bytes but the output has ", output.bytes());
  if (overlap(input, output) && (input.data != output.data || run.input_bytes() != run.output_bytes()))
    reject("pipeline: the output partly overlaps the input");

  std::size_t read = 0, written = 0;
  const auto next = [](const Region& whole, std::size_t& offset, std::size_t bytes) {
    return part_of(whole, std::exchange(offset, offset + bytes), bytes);
  };
  return run.run(
      {[&](std::size_t) { return next(input, read, std::min(run.input_bytes(), input.bytes() - read)); },
       [&](std::size_t, std::size_t bytes) { return next(output, written, bytes); },
       [](const Region&, const Chunk&) {}});
}

}  // namespace polygpu::detail
