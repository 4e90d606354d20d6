#include <polygpu/device.hpp>
#include <polygpu/memory_pool.hpp>

#include <algorithm>

#include "runtime/device/device_state.hpp"
#include "runtime/launch/kernels.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu {

int Device::index() const noexcept { return state_->index; }

const DeviceProperties& Device::properties() const noexcept { return state_->properties; }

std::size_t Device::free_memory() const {
  const detail::Call call("reading free memory", *state_);
  std::size_t free = 0;
  std::size_t total = 0;
  call.check(backend::read_memory(free, total));
  if (!state_->is_partition()) return free;
  // The vendor reports the whole GPU, of which a partition may use only its share.
  return std::min(free, properties().memory_bytes - state_->memory.statistics().held_bytes);
}

StreamPool& Device::stream_pool() const noexcept { return state_->stream_pool; }

MemoryPool Device::memory_pool() const noexcept { return detail::Access::make<MemoryPool>(&state_->memory); }

MemoryPool Device::pinned_pool() const noexcept { return detail::Access::make<MemoryPool>(&state_->pinned); }

void Device::start() const {
  const detail::Call call("starting", *state_);
  if (state_->runs_kernels) return;
  // A missing kernel image shows at the launch, so there is no need to wait behind whatever else is running.
  detail::launch_empty_kernel({Stream(*this), {}});
  state_->runs_kernels = true;
}

// All streams are waited for before anything is thrown, so that one call reports all that has failed so far.
void Device::synchronize() const {
  const detail::Call call("synchronizing", *state_);
  const std::vector<detail::StreamState*> streams = state_->all_streams();
  for (detail::StreamState* stream : streams) {
    if (const auto capture = stream->capture(); capture && capture->is_by_this_thread())
      stream->refuse_capture(call, "waiting on the host");
  }
  detail::try_each(streams, [&](detail::StreamState* stream) {
    if (stream->dependencies.has_failed()) {
      stream->wait_unless_stuck(call);
    } else if (!stream->dependencies.is_abandoned()) {
      stream->synchronize_despite_capture(call);
    }
  });
  for (detail::StreamState* stream : streams) {
    if (!stream->dependencies.is_abandoned()) stream->callbacks.rethrow();
  }
  for (detail::Pool* pool : {&state_->memory, &state_->pinned}) pool->return_finished(call);
}

void require_same_device(std::string_view operation, std::initializer_list<NamedDevice> arguments) {
  if (std::ranges::adjacent_find(arguments, std::not_equal_to{}, &NamedDevice::device) == arguments.end())
    return;
  std::vector<std::string> places;
  for (const auto& [name, device] : arguments)
    places.push_back(text::concat('\'', name, "' is on device ", device.index()));
  detail::reject(operation, " needs its arguments on one device, but ", text::join(places, ", "));
}

}  // namespace polygpu
