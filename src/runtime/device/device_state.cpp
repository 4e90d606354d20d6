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
// What a pool may cache however little is in use. Buffers of many sizes need several times their peak, and
// each block that has to be given back and taken again costs a wait for the device.
constexpr std::size_t least_pinned_cache_bytes = std::size_t{64} << 20;
constexpr std::size_t device_memory_per_least_cache = 16;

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

backend::Stream Gpu::idle_stream(const Call& call) {
  const std::scoped_lock lock(mutex_);
  if (idle_stream_ == nullptr) idle_stream_ = call.device().create_vendor_stream(call, Priority::normal);
  return idle_stream_;
}

std::byte* Gpu::ping_memory(const Call& call, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (ping_memory_ == nullptr) {
    call.check(backend::allocate_device(bytes, ping_memory_));
    backend::exempt_from_checks(ping_memory_);
  }
  return ping_memory_;
}

DeviceState::DeviceState(int device_index, Gpu& whole, int partition_number, DeviceProperties gpu_properties)
    : index(device_index),
      gpu(whole),
      partition(partition_number),
      properties(partition_properties(std::move(gpu_properties), partition_number, whole.partition_count)),
      memory(*this, MemorySpace::device, is_partition() ? properties.memory_bytes : Pool::unlimited,
             {.least_bytes = properties.memory_bytes / device_memory_per_least_cache}),
      pinned(*this, MemorySpace::pinned, Pool::unlimited, {.least_bytes = least_pinned_cache_bytes}),
      batch_tables(*this, MemorySpace::pinned, batch_table_bytes, {.least_bytes = batch_table_bytes}),
      stream_pool(handle()) {}

DeviceState::~DeviceState() = default;

const backend::Status* DeviceState::look_for_loss(const Operation& operation) {
  const backend::Unobserved unobserved;
  unless_lost(operation, *this,
              [this](const Call& call) { return call.is_done(backend::query(gpu.idle_stream(call))); });
  return gpu.loss();
}

backend::Stream DeviceState::create_vendor_stream(const Call& call, Priority priority) const {
  backend::Stream created = nullptr;
  const int level = gpu.priority_of(priority);
  if (const backend::Partition* part = gpu.partition(partition)) {
    call.check(backend::create_stream(*part, level, created));
  } else {
    call.check(backend::create_stream(level, created));
  }
  return created;
}

StreamState* DeviceState::take_spare_stream(const Call& call, Priority priority, const StreamState* host) {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(streams_mutex_);
  std::erase_if(spare_streams_, [](const StreamState* spare) { return spare->dependencies.has_failed(); });
  const auto found = std::ranges::find_if(spare_streams_, [&](StreamState* const& spare) {
    // Under the checker, streams that nobody has waited for pile up. Only the oldest and the newest are
    // tried.
    constexpr std::ptrdiff_t tried_at_each_end = 8;
    const auto place = std::min(&spare - &spare_streams_.front(), &spare_streams_.back() - &spare);
    if (backend::is_checking && place >= tried_at_each_end) return false;
    if (spare->priority != priority || spare->host != host || !backend::may_reissue(spare->handle) ||
        !spare->has_passed(call, spare->stamp()))
      return false;
    // The failure of its last user's work is left for Device::synchronize() to report.
    return host != nullptr || spare->dependencies.snapshot().try_to_confirm(call);
  });
  if (found == spare_streams_.end()) return nullptr;
  StreamState* stream = *found;
  spare_streams_.erase(found);
  return stream;
}

// Vendor streams are recycled and never destroyed: HIP would block until their work is done, and pools and
// BLAS handles may go on naming them.
Stream DeviceState::lease(const Call& call, Priority priority, StreamState* host) {
  StreamState* stream = take_spare_stream(call, priority, host);
  if (const backend::Status* loss = gpu.loss()) call.fail(*loss);  // The search may have found it out.
  if (stream != nullptr) {
    if (host == nullptr) stream->dependencies.reset();
    stream->is_handle_exposed = false;
    stream->is_any_handle_exposed = false;
    stream->callbacks.forget_exceptions();
  } else {
    auto made = host != nullptr
                    ? std::make_unique<StreamState>(host)
                    : std::make_unique<StreamState>(*this, create_vendor_stream(call, priority), priority);
    const std::scoped_lock lock(streams_mutex_);
    stream = streams_.emplace_back(std::move(made)).get();
    spare_streams_.reserve(streams_.capacity());  // so that the end of a lease cannot fail
  }
  const auto end_lease = [this](StreamState* released) {
    if (!is_process_intact()) return;
    const std::scoped_lock lock(streams_mutex_);
    spare_streams_.push_back(released);
  };
  return Access::make<Stream>(std::shared_ptr<StreamState>(stream, end_lease));
}

Stream DeviceState::lease_stream(Priority priority) {
  return lease(Call("creating a stream", *this), priority, nullptr);
}

Stream DeviceState::array_queue() {
  const Call call("creating a stream", *this);
  std::unique_lock lock(streams_mutex_);
  std::optional<Stream> host = host_of_arrays_;
  lock.unlock();
  // New arrays do not share the fate of those that a fault has ruined. Their host is never given back, since
  // its guests go on naming it.
  if (!host || state_of(*host).dependencies.is_abandoned() || state_of(*host).dependencies.is_doomed(call)) {
    const Stream fresh = lease(call, Priority::normal, nullptr);
    lock.lock();
    if (host_of_arrays_ == host) {
      if (host) state_of(former_hosts_.emplace_back(*host)).is_former_host = true;
      host_of_arrays_ = fresh;
    }
    host = host_of_arrays_;
    lock.unlock();
  }
  return *host;  // NOLINT(bugprone-unchecked-optional-access)
}

Stream DeviceState::lease_array_stream() {
  return lease(Call("creating a stream", *this), Priority::normal, &state_of(array_queue()));
}

std::vector<StreamState*> DeviceState::all_streams() {
  const std::scoped_lock lock(streams_mutex_);
  std::vector<StreamState*> all(streams_.size());
  std::ranges::transform(streams_, all.begin(), [](const auto& stream) { return stream.get(); });
  return all;
}

}  // namespace polygpu::detail
