// Runtime calls: copies and fills, and what a faulty link does to them.
#include <cstring>
#include <optional>

#include "sim/machine.hpp"

using namespace polygpu::sim;

namespace {

/// One end of a copy.
struct End {
  std::byte* data;
  std::size_t pitch;
  AddressSpace::Entry allocation;  ///< Null for pageable memory.

  [[nodiscard]] bool on_device() const {
    return allocation && allocation->type == polygpuSimMemoryTypeDevice;
  }
};

struct Shape {
  std::size_t row_bytes;
  std::size_t rows;
};

End locate(Call& call, const void* address, std::size_t pitch, Shape shape) {
  require(address != nullptr);
  require(pitch >= shape.row_bytes, polygpuSimErrorInvalidPitchValue);
  End end{static_cast<std::byte*>(const_cast<void*>(address)), pitch, call.machine.memory.find(address)};
  if (end.allocation) require(end.allocation->covers(address, (shape.rows - 1) * pitch + shape.row_bytes));
  if (end.on_device()) require_healthy(end.allocation->device);
  return end;
}

void require_direction(polygpuSimMemcpyKind kind, const End& from, const End& to) {
  require(kind >= polygpuSimMemcpyHostToHost && kind <= polygpuSimMemcpyDefault,
          polygpuSimErrorInvalidMemcpyDirection);
  if (kind == polygpuSimMemcpyDefault) return;
  // Pinned memory is mapped, so it may stand for either side.
  const auto fits = [](const End& end, bool is_device) {
    return is_device ? end.allocation != nullptr : !end.on_device();
  };
  require(fits(from, kind == polygpuSimMemcpyDeviceToHost || kind == polygpuSimMemcpyDeviceToDevice) &&
          fits(to, kind == polygpuSimMemcpyHostToDevice || kind == polygpuSimMemcpyDeviceToDevice));
}

void copy_rows(const End& to, const End& from, Shape shape) {
  for (std::size_t row = 0; row < shape.rows; ++row) {
    std::memmove(to.data + row * to.pitch, from.data + row * from.pitch, shape.row_bytes);
  }
}

// CUDA uses a link once peer access is enabled, and goes through the host before that. HIP always uses it.
std::optional<LinkFault::Kind> fault_on_link(Machine& machine, const End& from, const End& to) {
  if (!from.on_device() || !to.on_device()) return std::nullopt;
  const Device& source = from.allocation->device;
  const Device& target = to.allocation->device;
  const bool is_enabled = source.peers.contains(target.ordinal) || target.peers.contains(source.ordinal);
  if (!machine.are_wired(source, target) || (machine.config.vendor == Vendor::nvidia && !is_enabled))
    return std::nullopt;
  for (LinkFault& fault : machine.config.link_faults) {
    if (fault.from != source.config.number || fault.to != target.config.number) continue;
    if (fault.sound_transfers == 0) return fault.kind;
    --fault.sound_transfers;
  }
  return std::nullopt;
}

Work transfer(const End& to, const End& from, Shape shape, std::optional<LinkFault::Kind> fault) {
  if (fault == LinkFault::Kind::hang) return {Work::Kind::hang, nullptr};
  return {Work::Kind::transfer, [=] {
            if (fault != LinkFault::Kind::drop) copy_rows(to, from, shape);
            if (fault == LinkFault::Kind::corrupt) {
              for (std::size_t at = 0; at < shape.row_bytes; at += 509) to.data[at] ^= std::byte{0x5a};
            }
            return polygpuSimSuccess;
          }};
}

// An upload from pageable memory has read it by the time that the call returns, wherever the stream is.
Work upload_of_snapshot(const End& to, const End& from, Shape shape) {
  auto snapshot = std::make_shared<std::vector<std::byte>>(shape.row_bytes * shape.rows);
  copy_rows({snapshot->data(), shape.row_bytes, nullptr}, from, shape);
  return {Work::Kind::transfer, [=] {
            copy_rows(to, {snapshot->data(), shape.row_bytes, nullptr}, shape);
            return polygpuSimSuccess;
          }};
}

}  // namespace

polygpuSimError_t polygpuSimMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                                          std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                                          polygpuSimMemcpyKind kind, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto queue = call.stream(stream);
    if (row_bytes == 0 || rows == 0) return;
    const Shape shape{row_bytes, rows};
    const End source = locate(call, from, from_pitch, shape);
    const End target = locate(call, to, to_pitch, shape);
    require_direction(kind, source, target);

    if (!source.allocation && target.on_device() && !queue->capture) {
      return call.enqueue(*queue, upload_of_snapshot(target, source, shape));
    }
    call.enqueue(*queue, transfer(target, source, shape, fault_on_link(call.machine, source, target)));
    if ((!source.allocation || !target.allocation) && !queue->capture) call.synchronize(*queue);
  });
}

polygpuSimError_t polygpuSimMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                        polygpuSimMemcpyKind kind, polygpuSimStream_t stream) {
  return polygpuSimMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

polygpuSimError_t polygpuSimMemsetAsync(void* memory, int value, std::size_t bytes,
                                        polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto queue = call.stream(stream);
    if (bytes == 0) return;
    const End target = locate(call, memory, bytes, {bytes, 1});
    require(target.allocation != nullptr);
    call.enqueue(*queue, {Work::Kind::transfer, [=] {
                            std::memset(target.data, value, bytes);
                            return polygpuSimSuccess;
                          }});
  });
}
