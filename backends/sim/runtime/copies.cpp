// Runtime calls: copies, and what a faulty link does to them.
#include <cstring>
#include <optional>

#include "sim/check/runtime.hpp"
#include "sim/runtime/copy_ends.hpp"
#include "sim/runtime/graphs/actions.hpp"

using namespace polygpu::sim;

namespace {

using check::AccessKind;

// A faulty link flips some bits of one byte in so many. The stride is prime, so that it meets every byte of
// an element.
constexpr std::size_t corruption_stride_bytes = 509;
constexpr std::byte corrupted_bits{0x5a};

/// HIP's rules for a plain range differ from those for rows with a pitch.
enum class CopyLayout : std::uint8_t { linear, pitched };

// HIP stages an upload from pageable memory up to this size, and waits for the stream with a larger one.
constexpr std::size_t amd_staged_upload_bytes = std::size_t{1} << 20;

void note_copied_rows(const CopyEnd& to, const CopyEnd& from, CopyExtent shape) {
  if (!to.allocation || !from.allocation) {
    note_row_accesses(from, shape, AccessKind::read);
    note_row_accesses(to, shape, AccessKind::write);
  } else if constexpr (is_checking) {
    if (to.pitch == shape.width && from.pitch == shape.width && shape.depth == 1)
      shape = {shape.width * shape.height, 1, 1};
    for_each_copy_row(shape, [&](std::size_t y, std::size_t z) {
      check::note_copy(to.row(y, z), from.row(y, z), shape.width);
    });
  }
}

void require_copy_direction(const Call& call, polygpuSimMemcpyKind kind, const CopyEnd& from,
                            const CopyEnd& to, CopyLayout layout) {
  require(kind >= polygpuSimMemcpyHostToHost && kind <= polygpuSimMemcpyDefault,
          polygpuSimErrorInvalidMemcpyDirection);
  if (kind == polygpuSimMemcpyDefault) return;
  // HIP goes by the pointers, and hardly looks at the kind.
  if (call.is_amd() && layout == CopyLayout::linear) {
    require(from.allocation || to.allocation || kind == polygpuSimMemcpyHostToHost);
    return;
  }
  // Pinned and managed memory may stand for either side.
  const auto fits = [&](const CopyEnd& end, bool is_device) {
    return is_device ? end.allocation != nullptr : !end.on_device() || call.is_amd();
  };
  require(fits(from, kind == polygpuSimMemcpyDeviceToHost || kind == polygpuSimMemcpyDeviceToDevice) &&
          fits(to, kind == polygpuSimMemcpyHostToDevice || kind == polygpuSimMemcpyDeviceToDevice));
}

/// Whether the vendor waits for the stream in a copy that it calls asynchronous.
bool waits_for_async_copy(const Call& call, const CopyEnd& from, const CopyEnd& to, CopyExtent shape,
                          CopyLayout layout) {
  if (from.on_host() && to.on_host()) return true;
  if (!call.is_amd() || from.on_device()) return false;
  if (!to.on_device()) return true;
  return layout == CopyLayout::linear && !from.allocation && shape.width > amd_staged_upload_bytes;
}

void move_copy_rows(const CopyEnd& to, const CopyEnd& from, CopyExtent shape) {
  note_copied_rows(to, from, shape);
  for_each_copy_row(
      shape, [&](std::size_t y, std::size_t z) { std::memmove(to.row(y, z), from.row(y, z), shape.width); });
}

// CUDA uses a link once peer access is enabled, and goes through the host before that. HIP always uses it.
std::optional<LinkFault::Kind> fault_on_link(Machine& machine, const CopyEnd& from, const CopyEnd& to) {
  if (!from.on_device() || !to.on_device()) return std::nullopt;
  const Device& source = from.allocation->device;
  const Device& target = to.allocation->device;
  const bool is_enabled =
      source.context.peers.contains(target.ordinal) || target.context.peers.contains(source.ordinal);
  if (!machine.have_direct_link(source, target) || (machine.config.vendor == Vendor::nvidia && !is_enabled))
    return std::nullopt;
  return machine.count_link_transfer(source, target);
}

double speed_of_transfer(const CopyEnd& to, const CopyEnd& from) {
  const Device* source = from.owner();
  const Device* target = to.owner();
  if (source == nullptr && target == nullptr) return 1;
  if (source == nullptr || target == nullptr)
    return (source != nullptr ? source : target)->config.faults.pcie_speed();
  const CardFaults& faults = source->config.faults;
  const bool is_slow =
      source == target ? faults.has_slow_memory : faults.slow_links_to.contains(target->config.number);
  return is_slow ? speed_of_slow_parts : 1;
}

Work transfer_work(const CopyEnd& to, const CopyEnd& from, CopyExtent shape,
                   std::optional<LinkFault::Kind> fault) {
  if (fault == LinkFault::Kind::hang) return {Work::Kind::hang, nullptr};
  constexpr std::size_t most_bytes_of_a_ping = 16;
  const bool is_ping =
      from.on_device() && to.on_device() && shape.width * shape.height * shape.depth <= most_bytes_of_a_ping;
  return {Work::Kind::transfer,
          [=] {
            if (fault != LinkFault::Kind::drop) move_copy_rows(to, from, shape);
            if (fault == LinkFault::Kind::corrupt) {
              for (std::size_t at = 0; at < shape.width; at += corruption_stride_bytes)
                to.data[at] ^= corrupted_bits;
            }
            return polygpuSimSuccess;
          },
          "copy",
          {},
          is_ping,
          speed_of_transfer(to, from)};
}

/// The end as a node shows it. A plain range has no pitch there.
polygpuSimPitchedPtr pitched_pointer_to(const CopyEnd& end, CopyExtent shape, CopyLayout layout) {
  if (layout == CopyLayout::linear) return {end.data, 0, 0, 0};
  return {end.data, end.pitch, shape.width,
          end.slice_pitch != 0 ? end.slice_pitch / end.pitch : shape.height};
}

// An upload from pageable memory has read it by the time that the call returns, wherever the stream is.
Work upload_of_snapshot(const CopyEnd& to, const CopyEnd& from, CopyExtent shape) {
  auto snapshot = std::make_shared<std::vector<std::byte>>(shape.width * shape.height * shape.depth);
  const CopyEnd packed{snapshot->data(), shape.width, shape.width * shape.height};
  move_copy_rows(packed, from, shape);
  return {Work::Kind::transfer,
          [to, packed, shape, snapshot] {
            move_copy_rows(to, packed, shape);
            return polygpuSimSuccess;
          },
          "copy",
          {},
          false,
          speed_of_transfer(to, packed)};
}

/// HIP moves a copy between pageable memory and another device than the stream's to that device's default
/// stream, so the copy also waits for what that stream would.
std::vector<Marker> amd_waits_on_owner(Call& call, const Stream& stream, const CopyEnd& from,
                                       const CopyEnd& to, CopyLayout layout) {
  if (!call.is_amd() || layout != CopyLayout::linear) return {};
  if (from.allocation && to.allocation) return {};
  const CopyEnd& allocated = from.allocation ? from : to;
  if (!allocated.on_device() || &allocated.allocation->device == &stream.device) return {};
  return call.ends_of(*allocated.allocation->device.null_stream);
}

polygpuSimError_t run_copy_call(CopyEnd to, CopyEnd from, CopyExtent shape, polygpuSimMemcpyKind kind,
                                polygpuSimStream_t stream, CopyReturns returns, CopyLayout layout) {
  return api([&](Call& call) {
    if (returns == CopyReturns::when_host_is_done) call.require_no_capture_on_amd();
    const auto queue = call.stream(stream);
    if (is_empty_extent(shape)) return;
    locate_and_validate(call, *queue, from, shape, AccessKind::read);
    locate_and_validate(call, *queue, to, shape, AccessKind::write);
    require_copy_direction(call, kind, from, to, layout);

    const bool is_blocking = returns == CopyReturns::when_host_is_done
                                 ? !(from.on_device() && to.on_device())
                                 : !queue->capture && waits_for_async_copy(call, from, to, shape, layout);
    if (is_blocking) require_not_capturing(*queue);
    if (queue->capture) {
      const polygpuSimMemcpy3DParms box{.srcArray = nullptr,
                                        .srcPos = {},
                                        .srcPtr = pitched_pointer_to(from, shape, layout),
                                        .dstArray = nullptr,
                                        .dstPos = {},
                                        .dstPtr = pitched_pointer_to(to, shape, layout),
                                        .extent = shape,
                                        .kind = kind};
      return add_to_capture(call, *queue, copy_action(call, queue->device, box));
    }
    auto after = amd_waits_on_owner(call, *queue, from, to, layout);
    if (!is_blocking && !from.allocation && to.allocation) {
      call.enqueue(*queue, upload_of_snapshot(to, from, shape), std::move(after));
      return;
    }
    call.enqueue(*queue, transfer_work(to, from, shape, fault_on_link(call.machine, from, to)),
                 std::move(after));
    // A copy into pageable memory has filled it by the time that the call returns.
    if (is_blocking || !to.allocation) call.synchronize(*queue);
  });
}

/// Whether each row of a box ends within its pitch.
bool rows_fit(polygpuSimPitchedPtr memory, polygpuSimPos position, CopyExtent shape) {
  return position.x <= memory.pitch && shape.width <= memory.pitch - position.x;
}

polygpuSimError_t run_copy_call(const polygpuSimMemcpy3DParms* box, polygpuSimStream_t stream,
                                CopyReturns returns) {
  if (box == nullptr || box->srcArray != nullptr || box->dstArray != nullptr)
    return note_result(polygpuSimErrorInvalidValue);
  if (box->srcPtr.pitch < box->srcPtr.xsize || box->dstPtr.pitch < box->dstPtr.xsize) {
    if (Machine::instance().config.is_amd()) return note_result(polygpuSimErrorInvalidPitchValue);
  }
  if (!rows_fit(box->srcPtr, box->srcPos, box->extent) || !rows_fit(box->dstPtr, box->dstPos, box->extent))
    return note_result(polygpuSimErrorInvalidValue);
  return run_copy_call(copy_end_at(box->dstPtr, box->dstPos), copy_end_at(box->srcPtr, box->srcPos),
                       box->extent, box->kind, stream, returns, CopyLayout::pitched);
}

/// HIP only queues a blocking peer copy, on the current device's null stream. The target's null stream waits
/// for it.
polygpuSimError_t queue_peer_copy_as_amd(void* to, int to_device, const void* from, int from_device,
                                         std::size_t bytes) {
  const Error error =
      polygpuSimMemcpyPeerAsync(to, to_device, from, from_device, bytes, polygpuSimStreamLegacy);
  if (error != polygpuSimSuccess) return error;
  return api([&](Call& call) {
    const auto target = call.machine.memory.find(to);
    if (target) call.enqueue(*target->device.null_stream, {}, {call.current_device().null_stream->tail()});
  });
}

/// Under CUDA, a blocking peer copy is in line with all work on the current device and on its two ends.
polygpuSimError_t synchronize_for_peer_copy(int one, int other) {
  return api([&](Call& call) {
    for (const int device : {host_thread().device, one, other}) call.synchronize(call.device(device));
  });
}

}  // namespace

namespace polygpu::sim {

NodeAction copy_action(Call& call, Device& device, const polygpuSimMemcpy3DParms& box) {
  const CopyExtent shape = box.extent;
  require(box.srcArray == nullptr && box.dstArray == nullptr && !is_empty_extent(shape));
  const bool is_one_row = shape.height == 1 && shape.depth == 1;
  const auto locate = [&](polygpuSimPitchedPtr memory, polygpuSimPos position, AccessKind how) {
    if (is_one_row && memory.pitch == 0) memory.pitch = position.x + shape.width;
    require(rows_fit(memory, position, shape));
    CopyEnd end = copy_end_at(memory, position);
    locate_and_validate(call, *device.null_stream, end, shape, how);
    return end;
  };
  const CopyEnd from = locate(box.srcPtr, box.srcPos, AccessKind::read);
  const CopyEnd to = locate(box.dstPtr, box.dstPos, AccessKind::write);
  require_copy_direction(call, box.kind, from, to,
                         box.srcPtr.pitch == 0 ? CopyLayout::linear : CopyLayout::pitched);
  NodeAction action(polygpuSimGraphNodeTypeMemcpy, device,
                    transfer_work(to, from, shape, fault_on_link(call.machine, from, to)));
  action.parameters.memcpy = {0, {}, box};
  action.ends = {to.owner(), from.owner()};
  return action;
}

}  // namespace polygpu::sim

polygpuSimError_t polygpuSimMemcpy(void* to, const void* from, std::size_t bytes, polygpuSimMemcpyKind kind) {
  return run_copy_call(copy_end_at(to, bytes), copy_end_at(from, bytes), {bytes, 1, 1}, kind, nullptr,
                       CopyReturns::when_host_is_done, CopyLayout::linear);
}

polygpuSimError_t polygpuSimMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                        polygpuSimMemcpyKind kind, polygpuSimStream_t stream) {
  return run_copy_call(copy_end_at(to, bytes), copy_end_at(from, bytes), {bytes, 1, 1}, kind, stream,
                       CopyReturns::at_once, CopyLayout::linear);
}

polygpuSimError_t polygpuSimMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                     std::size_t row_bytes, std::size_t rows, polygpuSimMemcpyKind kind) {
  return run_copy_call(copy_end_at(to, to_pitch), copy_end_at(from, from_pitch), {row_bytes, rows, 1}, kind,
                       nullptr, CopyReturns::when_host_is_done, CopyLayout::pitched);
}

polygpuSimError_t polygpuSimMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                                          std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                                          polygpuSimMemcpyKind kind, polygpuSimStream_t stream) {
  return run_copy_call(copy_end_at(to, to_pitch), copy_end_at(from, from_pitch), {row_bytes, rows, 1}, kind,
                       stream, CopyReturns::at_once, CopyLayout::pitched);
}

polygpuSimError_t polygpuSimMemcpy3D(const polygpuSimMemcpy3DParms* box) {
  return run_copy_call(box, nullptr, CopyReturns::when_host_is_done);
}

polygpuSimError_t polygpuSimMemcpy3DAsync(const polygpuSimMemcpy3DParms* box, polygpuSimStream_t stream) {
  return run_copy_call(box, stream, CopyReturns::at_once);
}

polygpuSimError_t polygpuSimMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                                       std::size_t bytes) {
  if (Machine::instance().config.is_amd())
    return queue_peer_copy_as_amd(to, to_device, from, from_device, bytes);
  if (const Error error = synchronize_for_peer_copy(to_device, from_device); error != polygpuSimSuccess)
    return error;
  const Error error = polygpuSimMemcpyPeerAsync(to, to_device, from, from_device, bytes, nullptr);
  if (error != polygpuSimSuccess) return error;
  return polygpuSimStreamSynchronize(nullptr);
}

polygpuSimError_t polygpuSimMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                            std::size_t bytes, polygpuSimStream_t stream) {
  const Error error = api([&](Call& call) {
    for (const int device : {to_device, from_device}) start_device(call.device(device));
  });
  if (error != polygpuSimSuccess) return error;
  return polygpuSimMemcpyAsync(to, from, bytes, polygpuSimMemcpyDeviceToDevice, stream);
}
