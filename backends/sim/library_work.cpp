#include "sim/library_work.hpp"

#include <algorithm>
#include <cstdio>
#include <optional>
#include <span>
#include <string>

#include "common/text.hpp"
#include "sim/check/runtime.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

/// The bytes from an operand's lowest element to the end of its highest.
struct OperandRange {
  const std::byte* first;
  std::size_t bytes;
};

bool has_no_elements(const Operand& operand) {
  return std::ranges::any_of(operand.axes, [](Axis axis) { return axis.count <= 0; });
}

OperandRange range_of(const Operand& operand) {
  auto lowest = reinterpret_cast<std::uintptr_t>(operand.first);
  std::size_t bytes = operand.element_bytes;
  for (const auto [count, stride] : operand.axes) {
    const std::size_t step =
        saturating_product(static_cast<std::size_t>(std::abs(stride)), operand.element_bytes);
    const std::size_t reach = saturating_product(static_cast<std::size_t>(count - 1), step);
    if (stride < 0) lowest -= reach;
    bytes += std::min(reach, SIZE_MAX - bytes);
  }
  return {reinterpret_cast<const std::byte*>(lowest), bytes};  // NOLINT(performance-no-int-to-ptr)
}

bool can_reach(const Device& device, const Allocation& allocation) {
  if (!allocation.is_on_device() || &allocation.device == &device) return true;
  if (allocation.pool) return allocation.pool->grants.of(device.ordinal) != polygpuSimMemAccessFlagsProtNone;
  return device.context.peers.contains(allocation.device.ordinal);
}

std::string describe_use(const Operand& operand) {
  return text::concat(operand.use == Operand::Use::read ? "reads " : "writes ", range_of(operand).bytes,
                      " bytes of ", operand.name);
}

/// Why the device cannot touch the operand, which starts in `allocation`.
std::optional<std::string> problem_with(const Operand& operand, const Allocation* allocation,
                                        const Device& device) {
  const auto [first, bytes] = range_of(operand);
  const auto because = [&](const auto&... cause) {
    return text::concat(describe_use(operand), ", ", cause...);
  };
  if (operand.first == nullptr) return because("which is null");
  if (allocation == nullptr) return because("which is ordinary host memory, or has been freed");
  if (allocation->is_virtual()) {
    if (Machine::instance().memory.is_granted(first, bytes, operand.use != Operand::Use::read,
                                              device.ordinal))
      return std::nullopt;
    return because("of which not all is mapped with such access for device ", device.ordinal);
  }
  const auto room = static_cast<std::size_t>(allocation->data + allocation->bytes - first);
  if (bytes > room) return because("but its allocation ends after ", room);
  if (can_reach(device, *allocation)) return std::nullopt;
  return because("which is on device ", allocation->device.ordinal, ", and device ", device.ordinal,
                 " has no access to it");
}

[[maybe_unused]] void note_runs(const std::byte* first, std::size_t run_bytes, std::size_t element_bytes,
                                std::span<const Axis> axes, check::AccessKind how) {
  if (axes.empty()) {
    if constexpr (is_checking) check::note_access(first, run_bytes, how);
    return;
  }
  const auto [count, stride] = axes.back();
  for (std::int64_t i = 0; i < (stride != 0 ? count : 1); ++i) {
    note_runs(first + i * stride * static_cast<std::int64_t>(element_bytes), run_bytes, element_bytes,
              axes.first(axes.size() - 1), how);
  }
}

void note_operand([[maybe_unused]] const Operand& operand, [[maybe_unused]] check::AccessKind how) {
  if constexpr (is_checking) {
    if (operand.use == (how == check::AccessKind::read ? Operand::Use::write : Operand::Use::read)) return;
    // The inner axes that leave no gap make one run.
    std::span<const Axis> axes = operand.axes;
    std::int64_t run = 1;
    for (; !axes.empty() && axes.front().stride == run; axes = axes.subspan(1)) run *= axes.front().count;
    note_runs(static_cast<const std::byte*>(operand.first),
              static_cast<std::size_t>(run) * operand.element_bytes, operand.element_bytes, axes, how);
  }
}

Error fail_routine(const char* routine, const char* cause) {
  std::fprintf(stderr, "polygpu: illegal address: %s %s\n", routine, cause);
  spread_kernel_fault(polygpuSimErrorIllegalAddress);
  return polygpuSimErrorIllegalAddress;
}

Error run_library_work(const LibraryWork& work) try {
  for (const Operand& operand : work.operands) note_operand(operand, check::AccessKind::read);
  work.compute();
  // The outputs are written after whatever the work has waited for.
  for (const Operand& operand : work.operands) note_operand(operand, check::AccessKind::write);
  return polygpuSimSuccess;
} catch (const LibraryFault& fault) {
  return fail_routine(work.routine, fault.what());
} catch (const LibraryFailure& failure) {
  std::fprintf(stderr, "polygpu: %s\n", failure.what());
  return polygpuSimErrorLaunchFailure;
}

}  // namespace

Error enqueue(polygpuSimStream_t stream, LibraryWork work) noexcept {
  return api([&](Call& call) {
    const std::shared_ptr<Stream> queue = call.stream(stream);
    const char* routine = work.routine;
    std::erase_if(work.operands, has_no_elements);
    std::set<AddressSpace::Entry> kept;  // as a queued copy keeps its memory
    for (const Operand& operand : work.operands) {
      const auto [first, bytes] = range_of(operand);
      const AddressSpace::Entry allocation = call.machine.memory.find(first);
      if (const auto problem = problem_with(operand, allocation.get(), queue->device)) {
        call.enqueue(*queue,
                     {Work::Kind::compute, [=] { return fail_routine(routine, problem->c_str()); }, routine});
        return;
      }
      kept.insert(allocation);
    }
    const auto kind = work.only_moves ? Work::Kind::transfer : Work::Kind::compute;
    call.enqueue(*queue, {kind, [work = std::move(work), kept] { return run_library_work(work); }, routine});
  });
}

void touch(const Operand& operand) {
  if (has_no_elements(operand)) return;
  Machine& machine = Machine::instance();
  {
    const Lock lock(machine.mutex);
    const AddressSpace::Entry allocation = machine.memory.find(range_of(operand).first);
    // Memory that is freed later in a stream has left the address space already.
    const bool may_await_free = !allocation && operand.first != nullptr &&
                                std::ranges::any_of(machine.devices, [](const Device& device) {
                                  return device.bytes_awaiting_free != 0;
                                });
    const auto problem = problem_with(operand, allocation.get(), *worker_device);
    if (problem && !may_await_free) throw LibraryFault(*problem);
  }
  for (const auto how : {check::AccessKind::read, check::AccessKind::write}) note_operand(operand, how);
}

bool is_device_memory(const void* address) {
  const backend::Unobserved unobserved;
  Machine& machine = Machine::instance();
  const Lock lock(machine.mutex);
  const AddressSpace::Entry allocation = machine.memory.find(address);
  return allocation && allocation->is_on_device();
}

int device_of(polygpuSimStream_t stream) noexcept {
  int ordinal = -1;
  static_cast<void>(api([&](Call& call) { ordinal = call.stream_in_any_state(stream)->device.ordinal; }));
  return ordinal;
}

}  // namespace polygpu::sim
