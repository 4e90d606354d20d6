// The one seam between polygpu and a vendor's runtime. It is as low as those runtimes (a current device,
// one-way peer access, status codes) and holds no policy. The build links exactly one implementation.
#pragma once

#include <polygpu/detail/kernel_entry.hpp>
#include <polygpu/device_properties.hpp>
#include <polygpu/launch_shape.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "seam/observation.hpp"
#include "seam/status.hpp"

namespace polygpu::backend {

/// The vendor's number for a whole GPU.
enum class Ordinal : int {};

using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Graph = struct OpaqueGraph*;

// Calls that create or enqueue something act on the calling thread's current device. A call that fails
// leaves the vendor's last-error slot clear, so the failure cannot be blamed on the user's next launch.

// ---- Devices

std::string_view name() noexcept;
/// The environment variables with which this vendor's runtime hides devices.
std::span<const char* const> visibility_variables() noexcept;

/// For a status that lost a device: whether a kernel's own mistake is the certain cause.
bool is_kernel_fault(const Status& loss) noexcept;
/// Whether such a mistake, where the process survives it, takes the other devices with it.
bool kernel_fault_loses_all_devices() noexcept;

/// Makes it safe for the vendor's runtime to shut down. It is the last call of a process that exits.
void prepare_for_exit() noexcept;

Status count_devices(int& count) noexcept;
Status read_properties(Ordinal device, DeviceProperties& properties);
/// Of the current device.
Status read_memory(std::size_t& free_bytes, std::size_t& total_bytes) noexcept;
Status current_device(Ordinal& device) noexcept;
Status select_device(Ordinal device) noexcept;
/// Like select_device, but never creates the context of a device that nothing has used yet.
Status restore_device(Ordinal device) noexcept;

/// A share of a GPU's compute units.
struct Partition {
  struct OpaquePartition* handle = nullptr;
  int compute_units = 0;
};
/// Splits the current device into equal partitions, which last as long as the process.
Status split_device(int count, std::vector<Partition>& partitions);

Status can_access_peer(Ordinal accessor, Ordinal owner, bool& possible) noexcept;
/// Lets the current device reach the memory of `owner`.
Status enable_peer_access(Ordinal owner) noexcept;

// ---- Streams and events. Lower numbers are higher priorities, and 0 is the default.

Status read_priority_range(int& lowest, int& highest) noexcept;
Status create_stream(int priority, Stream& stream) noexcept;
Status create_stream(const Partition& partition, int priority, Stream& stream) noexcept;
Status destroy(Stream stream) noexcept;
/// `not_ready` while the stream has work left. The query of an event is alike.
Status query(Stream stream) noexcept;
Status synchronize(Stream stream) noexcept;
/// Makes the stream's later work wait for the event's latest record. The host does not wait.
Status wait(Stream stream, Event event) noexcept;

/// Host code in a stream's order. The caller owns it, and keeps it alive until it has run.
class HostCallback {
 public:
  /// Called on one of the runtime's threads. It must not call the runtime.
  virtual void run(bool stream_is_healthy) noexcept = 0;

 protected:
  ~HostCallback() = default;
};
Status add_callback(Stream stream, HostCallback& callback) noexcept;

Status create_event(bool timed, Event& event) noexcept;
Status destroy(Event event) noexcept;
/// From now on the user may record the event through the vendor.
void expose(Event event) noexcept;
Status record(Event event, Stream stream) noexcept;
Status query(Event event) noexcept;
Status synchronize(Event event) noexcept;
Status read_elapsed(Event start, Event stop, float& milliseconds) noexcept;

// ---- Memory

Status allocate_device(std::size_t bytes, std::byte*& memory) noexcept;
Status free_device(std::byte* memory) noexcept;
/// Page-locked host memory that every device can reach at the same address.
Status allocate_pinned(std::size_t bytes, std::byte*& memory) noexcept;
Status free_pinned(std::byte* memory) noexcept;
/// Whether it is ordinary host memory: not pinned, registered, managed or on a device. Only from such memory
/// has the vendor's copy finished reading when it returns.
bool is_pageable(const std::byte* memory) noexcept;

// ---- Notes for the simulator and its checker, of what they cannot see for themselves. On a GPU they do
// nothing.

/// A pool gave `bytes` of an allocation to a new owner: at once, or in the order of `stream` if one is given.
/// Returns the address that the owner is to use.
std::byte* block_handed_out(std::byte* memory, std::size_t bytes, std::optional<Stream> stream) noexcept;
/// A pool took a block back from its owner. The block is free once the streams in `users` have run what they
/// have queued. Those are given only when the checker is on.
void block_taken_back(std::byte* memory, std::span<const Stream> users) noexcept;
/// The allocation is the library's own, and shared in ways that the checker is not told of.
void exempt_from_checks(std::byte* memory) noexcept;
/// Whether a drained stream may be recycled for the calling thread. Under the checker that takes all of its
/// work to happen before the caller, or else the old work would order the new and hide a race. Otherwise it
/// is true.
bool may_reissue(Stream stream) noexcept;
/// Waits for the event for some milliseconds at most. It is for a loop that polls, and that would otherwise
/// take the processor from the threads that simulate the devices.
void wait_briefly(Event event) noexcept;
/// The stream's next kernel moves data over that link, and so hangs if the link does.
void kernel_crosses_link(Stream stream, Ordinal from, Ordinal to) noexcept;

// ---- Copies and fills

/// Copies in any direction; the pointers say which.
Status copy(std::byte* to, const std::byte* from, std::size_t bytes, Stream stream) noexcept;
Status copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t rows, Stream stream) noexcept;
Status fill(std::byte* memory, std::byte value, std::size_t bytes, Stream stream) noexcept;

// ---- Kernels and graphs

/// A CUDA kernel has 48 KiB of shared memory, static and dynamic together. This asks for more if it is
/// needed.
Status allow_shared_memory(const detail::KernelEntry& kernel, std::size_t bytes) noexcept;
Status launch(const detail::KernelEntry& kernel, const LaunchShape& shape, void** arguments,
              Stream stream) noexcept;

/// For an error code of the runtime that one of the vendor's header libraries has returned.
Status status_of_code(int code) noexcept;

/// Whether the parts of a graph that was captured on several GPUs run where they were captured.
bool graphs_keep_to_their_gpus() noexcept;
/// Whether such a graph is allowed. It differs on the simulator as AMD, which warns of one and runs it.
bool graphs_may_span_gpus() noexcept;
Status begin_capture(Stream stream) noexcept;
/// Ends the capture, for all its streams and even if it fails, and makes what was captured ready to launch.
Status end_capture(Stream stream, Graph& graph) noexcept;
Status launch(Graph graph, Stream stream) noexcept;
Status destroy(Graph graph) noexcept;

}  // namespace polygpu::backend
