#include "runtime/device/device_state.hpp"

#include <algorithm>

#include "runtime/stream/stream_state.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu::detail {
namespace {

// Bounds the pinned memory of batched copies. A program that queues them faster than they run waits for a
// table.
constexpr std::size_t batch_table_bytes = std::size_t{8} << 20;

DeviceProperties partition_properties(DeviceProperties gpu, int part, int parts) {
  if (parts == 1) return gpu;
  gpu.name += text::concat(" (partition ", part + 1, " of ", parts, ')');
  gpu.memory_bytes /= static_cast<std::size_t>(parts);
  gpu.compute_units /= parts;
  return gpu;
}

}  // namespace

void Gpu::start(const Operation& operation) {
  if (is_started()) return;
  const std::scoped_lock lock(mutex_);
  if (is_started()) return;
  backend::Status status = backend::read_priority_range(lowest_priority_, highest_priority_);
  if (status.ok() && partition_count > 1) {
    partitions_.clear();
    status = backend::split_device(partition_count, partitions_);
    if (status.outcome == backend::Outcome::unsupported) {
      operation.fail(ErrorKind::unsupported,
                     text::concat("POLYGPU_PARTITIONS is ", partition_count, ", but ", status.text));
    }
  }
  operation.check(status);
  log(LogLevel::debug, "started GPU ", static_cast<int>(ordinal));
  started_.store(true, std::memory_order_release);
}

int Gpu::priority_of(Priority priority) const noexcept {
  if (priority == Priority::low) return lowest_priority_;
  if (priority == Priority::high) return highest_priority_;
  return 0;  // Both vendors' default.
}

const backend::Partition* Gpu::partition(int number) const noexcept {
  return partitions_.empty() ? nullptr : &partitions_[static_cast<std::size_t>(number)];
}

void Gpu::mark_lost(backend::Status status) {
  std::call_once(lost_once_, [&] {
    first_error_ = status;
    loss_.store(&first_error_, std::memory_order_release);
  });
}

DeviceState::DeviceState(int device_index, Gpu& whole, int partition_number, DeviceProperties gpu_properties)
    : index(device_index),
      gpu(whole),
      partition(partition_number),
      properties(partition_properties(std::move(gpu_properties), partition_number, whole.partition_count)),
      memory(*this, MemorySpace::device, is_partition() ? properties.memory_bytes : Pool::unlimited),
      pinned(*this, MemorySpace::pinned, Pool::unlimited),
      batch_tables(*this, MemorySpace::pinned, batch_table_bytes),
      stream_pool(handle()) {}

DeviceState::~DeviceState() = default;

StreamState* DeviceState::take_spare_stream(const Call& call, Priority priority) {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(streams_mutex_);
  const auto found = std::ranges::find_if(spare_streams_, [&](StreamState* spare) {
    return spare->priority == priority && backend::may_reissue(spare->handle) &&
           spare->has_passed(call, spare->stamp());
  });
  if (found == spare_streams_.end()) return nullptr;
  StreamState* stream = *found;
  spare_streams_.erase(found);
  return stream;
}

// Vendor streams are recycled and never destroyed: HIP would block until their work is done, and pools and
// BLAS handles may go on naming them.
std::shared_ptr<StreamState> DeviceState::lease_stream(Priority priority) {
  const Call call("creating a stream", *this);
  StreamState* stream = take_spare_stream(call, priority);
  if (stream != nullptr) {
    stream->is_abandoned = false;
    // An exception from a callback of the stream's previous user is not this one's to see.
    static_cast<void>(stream->callbacks.collect());
  } else {
    backend::Stream handle = nullptr;
    const backend::Partition* part = gpu.partition(partition);
    const int level = gpu.priority_of(priority);
    if (part != nullptr) {
      call.check(backend::create_stream(*part, level, handle));
    } else {
      call.check(backend::create_stream(level, handle));
    }
    const std::scoped_lock lock(streams_mutex_);
    stream = streams_.emplace_back(std::make_unique<StreamState>(*this, handle, priority)).get();
  }
  const auto end_lease = [this](StreamState* released) {
    if (!is_process_intact()) return;
    const std::scoped_lock lock(streams_mutex_);
    spare_streams_.push_back(released);
  };
  return {stream, end_lease};
}

std::vector<StreamState*> DeviceState::all_streams() {
  const std::scoped_lock lock(streams_mutex_);
  std::vector<StreamState*> all(streams_.size());
  std::ranges::transform(streams_, all.begin(), [](const auto& stream) { return stream.get(); });
  return all;
}

}  // namespace polygpu::detail
