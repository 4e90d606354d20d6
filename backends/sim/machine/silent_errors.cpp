#include "sim/machine/silent_errors.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

constexpr std::byte stuck_bit{0x10};
constexpr std::byte miscomputed_bit{0x01};

/// Simulated kernels are native code, so what one writes shows only in a comparison.
struct MemorySnapshot {
  AddressSpace::Entry allocation;
  std::vector<std::byte> contents;
};

bool flip_first_change(const std::vector<MemorySnapshot>& snapshots) {
  for (const auto& [allocation, before] : snapshots) {
    const std::span now(allocation->data, before.size());
    const auto changed = std::ranges::mismatch(now, before).in1;
    if (changed == now.end()) continue;
    *changed ^= miscomputed_bit;
    return true;
  }
  return false;
}

}  // namespace

void SilentErrors::place_bad_cell(const AddressSpace::Entry& allocation, std::size_t cell,
                                  std::size_t bytes_allocated_before) {
  if (!block_with_cell_.expired() || cell >= bytes_allocated_before + allocation->bytes) return;
  block_with_cell_ = storage_with_cell_ = allocation;
  cell_offset_ = cell - std::min(cell, bytes_allocated_before);
}

void SilentErrors::follow_stand_in(const Allocation& block, const AddressSpace::Entry& stand_in) {
  if (block_with_cell_.lock().get() == &block) storage_with_cell_ = stand_in;
}

void SilentErrors::spoil_bad_cell() const {
  const auto storage = storage_with_cell_.lock();
  if (storage && cell_offset_ < storage->bytes) storage->data[cell_offset_] |= stuck_bit;
}

bool is_due_to_miscompute(const Device& device) {
  const auto period = device.config.faults.kernels_per_wrong_result;
  return period && device.kernels - device.silent_errors.kernels_at_last_wrong_result >= *period;
}

void make_miscompute(Work& kernel, Device& device) {
  std::vector<std::pair<AddressSpace::Entry, std::size_t>> in_use;
  for (const AddressSpace::Entry& allocation : Machine::instance().memory.owned_by(device)) {
    if (allocation->kind == Allocation::Kind::device)
      in_use.emplace_back(allocation, allocation->usable_bytes);
  }
  kernel.run = [run = std::move(kernel.run), in_use, &device] {
    std::vector<MemorySnapshot> snapshots;
    for (const auto& [allocation, bytes] : in_use)
      snapshots.push_back({allocation, {allocation->data, allocation->data + bytes}});
    const Error error = run();
    if (flip_first_change(snapshots)) {
      const std::scoped_lock lock(Machine::instance().mutex);
      device.silent_errors.kernels_at_last_wrong_result = device.kernels;
    }
    return error;
  };
}

}  // namespace polygpu::sim
