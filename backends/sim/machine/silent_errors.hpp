// Faults that change data and report nothing: a bad memory cell, and wrong arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sim/machine/address_space.hpp"

namespace polygpu::sim {

/// A device's state for those faults. Machine::mutex guards it.
class SilentErrors {
 public:
  /// Allocations are taken to lie one after another, so the cell is in the first that reaches past `cell`,
  /// for as long as that lasts.
  void place_bad_cell(const AddressSpace::Entry& allocation, std::size_t cell,
                      std::size_t bytes_allocated_before);
  /// Under the checker, each buffer of a pool's block has storage of its own, which takes the cell over.
  void follow_stand_in(const Allocation& block, const AddressSpace::Entry& stand_in);
  /// Sets the bit that is stuck. It is called after each of the device's operations.
  void spoil_bad_cell() const;

  std::uint64_t kernels_at_last_wrong_result = 0;

 private:
  std::weak_ptr<Allocation> block_with_cell_, storage_with_cell_;
  std::size_t cell_offset_ = 0;
};

/// Whether the kernel that the device starts now is to give a wrong result.
bool is_due_to_miscompute(const Device& device);
/// Makes the kernel flip a bit of what it writes to its device's memory. If it changes nothing there, the
/// device stays due. The caller holds Machine::mutex.
void make_miscompute(Work& kernel, Device& device);

}  // namespace polygpu::sim
