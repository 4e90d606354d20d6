// Checks the arguments of a copy or a fill, and chooses the route and the stream for it.
#include <polygpu/copy.hpp>

#include <algorithm>
#include <limits>

#include "runtime/launch/kernels.hpp"
#include "runtime/trace/trace.hpp"
#include "runtime/transfer/host_copy.hpp"
#include "runtime/transfer/links.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support/host_workers.hpp"

namespace polygpu::detail {
namespace {

// The vendors' two-dimensional copies take no longer pitch, so beyond it each row is a copy of its own.
constexpr std::size_t max_vendor_pitch = std::numeric_limits<int>::max();
// What a thread takes at a time of a copy from host memory to host memory.
constexpr std::size_t host_to_host_chunk_bytes = std::size_t{1} << 20;

void copy_within_host(const Call& call, const Transfer& transfer, StreamState& stream) {
  if (transfer.from.space == MemorySpace::pinned && transfer.to.space == MemorySpace::pinned) {
    // Both vendors wait for the stream in such a copy, which behind a dead link would be for ever.
    if (!stream.is_capturing() && !stream.dependencies.snapshot().are_local()) stream.synchronize(call);
    return enqueue_transfer(call, transfer, stream);
  }
  stream.synchronize(call);
  const Chunks chunks(transfer, host_to_host_chunk_bytes);
  for_each_on_host(chunks.size(), threads_for_copy(transfer.bytes()),
                   [&](std::size_t index) { copy_on_host(chunks[index]); });
}

/// The device that should run a transfer with device memory on one side or both. Between two devices it is
/// the caller's if that holds the source, which saves a fork and a join, and otherwise the destination's.
DeviceState& device_to_run_transfer(const Transfer& transfer, DeviceState& callers) {
  const auto& [from, to] = transfer;
  if (to.space != MemorySpace::device) return *from.origin.device;
  if (from.space == MemorySpace::device && from.origin.device == &callers) return callers;
  return *to.origin.device;
}

void route_transfer(const Operation& operation, const Transfer& transfer, const Stream& stream) {
  const bool from_device = transfer.from.space == MemorySpace::device;
  const bool to_device = transfer.to.space == MemorySpace::device;
  if (!from_device && !to_device) return copy_within_host(Call(operation), transfer, state_of(stream));
  if (from_device && to_device &&
      !is_direct(state_of(stream), *transfer.from.origin.device, *transfer.to.origin.device)) {
    return stage_between_devices(operation, transfer, stream);
  }
  on_device(stream, device_to_run_transfer(transfer, operation.device()), [&](const Stream& there) {
    StreamState& queue = state_of(there);
    const Call call(operation.on(queue.device));
    const trace::Work traced(queue, [&] { return trace::copy_label(transfer.from, transfer.to, "direct"); });
    if (transfer.from.space == MemorySpace::host) return upload_from_host(call, transfer, there);
    if (transfer.to.space == MemorySpace::host) return download_to_host(call, transfer, there);
    if (from_device && to_device) return enqueue_direct_transfer(call, transfer, queue);
    enqueue_transfer(call, transfer, queue);
  });
}

}  // namespace

void enqueue_transfer(const Call& call, const Transfer& transfer, const StreamState& stream) {
  const auto [from, to] = transfer.flattened();
  if (from.rows > 1 && from.pitch <= max_vendor_pitch && to.pitch <= max_vendor_pitch) {
    return call.check(backend::copy_rows(to.data, to.pitch, from.data, from.pitch, from.row_bytes, from.rows,
                                         stream.handle));
  }
  for (std::size_t row = 0; row < from.rows; ++row) {
    call.check(
        backend::copy(to.data + row * to.pitch, from.data + row * from.pitch, from.row_bytes, stream.handle));
  }
}

void copy(const StreamAt& stream, const Region& source, const Region& destination) {
  const Operation operation("copy", stream);
  StreamState& queue = state_of(stream.stream);
  if (source.bytes() != destination.bytes()) {
    operation.reject("the source has ", source.bytes(), " bytes but the destination has ",
                     destination.bytes());
  }
  if (source.bytes() == 0) return;
  queue.require_recorded_if_due(operation);
  if (overlap(source, destination)) operation.reject("the source and the destination overlap");
  for (const Region* side : {&source, &destination}) {
    if (side->space == MemorySpace::host)
      queue.refuse_capture(operation, "a copy with a host range, unlike a PinnedBuffer,");
    note_use(operation, side->origin.block, queue);
  }
  route_transfer(operation, Transfer{source, destination}.flattened(), stream.stream);
}

void copy(const StreamAt& stream, const RawMatrix& source, const RawMatrix& destination) {
  if (source.rows != destination.rows || source.columns != destination.columns) {
    Operation("copy", stream)
        .reject("the source is ", source.rows, " x ", source.columns, " but the destination is ",
                destination.rows, " x ", destination.columns);
  }
  if (source.layout != destination.layout)
    Operation("copy", stream).reject("one matrix is row-major and the other column-major");
  copy(stream, source.region(), destination.region());
}

void fill(const StreamAt& stream, const Region& destination, const std::byte* value,
          std::size_t value_bytes) {
  const Operation operation("fill", stream);
  if (destination.bytes() == 0) return;
  state_of(stream.stream).require_recorded_if_due(operation);
  note_use(operation, destination.origin.block, state_of(stream.stream));
  const bool on_a_device = destination.space == MemorySpace::device;
  DeviceState& device = on_a_device ? *destination.origin.device : operation.device();
  // The vendor's fill repeats one byte. Any other value needs our kernel, and so does pinned memory.
  const bool is_one_repeated_byte = std::equal(value + 1, value + value_bytes, value);
  on_device(stream.stream, device, [&](const Stream& there) {
    StreamState& queue = state_of(there);
    const Call call(operation.on(queue.device));
    if (on_a_device && is_one_repeated_byte) {
      const trace::Work traced(queue, [] { return trace::Label{Trace::Kind::compute, "fill"}; });
      return call.check(backend::fill(destination.data, *value, destination.bytes(), queue.handle));
    }
    launch_fill({there, stream.where}, destination.data, destination.bytes(), {value, value_bytes});
  });
}

}  // namespace polygpu::detail
